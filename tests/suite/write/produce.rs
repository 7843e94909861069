//! What `produce` reads, fills in, refuses and writes.

use serde_json::{Value, json};

use crate::support::{assert_matches_schema, kraftlog};
use crate::write::{NO_OP, Site, batches, rows, topic};

fn text_of(site: &Site, line: &str) -> String {
    site.run(&format!("{line} -o jsonl --show-secrets")).exits(0).stdout
}

fn data_of(records: &[Value], name: &str) -> Vec<Value> {
    records.iter().filter(|record| record["type"] == name).map(|record| record["data"].clone()).collect()
}

#[test]
fn a_dump_or_a_state_reproduces_the_state() {
    for source in ["incident", "upgrade", "elr", "migration-3.9", "kafka-3.3", "kafka-3.6", "kafka-4.4"] {
        for command in ["dump", "show records"] {
            let (site, source) = (Site::fresh(""), format!("F/{source}/node-1"));
            let input = text_of(&site, &format!("{command} {source}"));
            site.produce("node-1 --apply", &input).exits(0);
            assert_eq!(site.state("node-1"), site.state(&source), "{command} {source}");
            assert_eq!(site.status("node-1", "voters"), json!([1]));
        }
    }
}

#[test]
fn a_dump_with_its_control_records_gives_the_same_bytes() {
    let (site, original) = (Site::fresh(""), Site::with("incident", &["node-1"]));
    let input = text_of(&site, "dump F/incident/node-1");
    site.produce("node-1 --with-control --apply", &input).exits(0).prints("none will lead");
    assert_eq!(site.log("node-1"), original.log("node-1"));
}

#[test]
fn a_dump_keeps_its_batches_and_times() {
    let site = Site::fresh("");
    site.produce("node-1 --apply", &text_of(&site, "dump F/incident/node-1")).exits(0).prints("control records");
    let shape = |source: &str| -> Vec<(Value, i64)> {
        let records = site.rows(&format!("dump {source}")).into_iter();
        let place = |it: &Value| it["offset"].as_i64().unwrap() - it["baseOffset"].as_i64().unwrap();
        let is_data = |it: &Value| it["type"].as_str().unwrap().ends_with("_RECORD");
        records.filter(is_data).map(|it| (it["timestamp"].clone(), place(&it))).collect()
    };
    assert_eq!(shape("node-1"), shape("F/incident/node-1"));
}

#[test]
fn every_template_is_accepted() {
    let (site, all) = (Site::fresh(""), kraftlog("produce --template all").exits(0).stdout);
    let plan = site.produce("node-1 --apply -o json", &all).exits(0).json();
    assert_matches_schema("produce", &plan);
    site.run("check node-1").exits(0);
    let template = |name: &str| kraftlog(&format!("produce --template {name}")).exits(0).stdout;
    let others = ["begin-transaction", "ABORT_TRANSACTION_RECORD", "LeaderChange", "KRaftVersion", "voters"];
    site.produce("node-1 --with-control", &others.map(template).concat()).exits(0).prints("append 5 records");
    kraftlog("produce --template partiton").exits(2).says("did you mean Partition?");
}

#[test]
fn short_rows_are_filled_in_from_the_state() {
    let site = Site::fresh("--release-version 3.9");
    let disk = "JEXY6aqzQY232P5TStzaFg";
    let input = rows(&[
        ("RegisterBroker", r#""brokerId":1"#),
        ("RegisterBroker", &format!(r#""brokerId":2,"logDirs":["{disk}"]"#)),
        ("broker-registration-change", r#""brokerId":2,"fenced":false"#),
        ("Topic", r#""name":"orders""#),
        ("Partition", r#""topicId":"orders","replicas":[1,2]"#),
        ("Partition", r#""topic":"orders","replicas":[2]"#),
        ("PartitionChange", r#""topic":"orders","partitionId":1,"replicas":[3,2]"#),
        ("Config", r#""topic":"orders","name":"retention.ms","value":5"#),
        ("ProducerIds", r#""brokerId":2"#),
    ]);
    site.produce("node-1 --apply", &format!("# a comment\n\n{input}")).exits(0).prints("bootstrap records");
    let records = site.rows("dump node-1");
    let of = |name: &str| records.iter().rfind(|record| record["type"] == name).unwrap();
    let (broker, id) = (of("REGISTER_BROKER_RECORD"), &of("TOPIC_RECORD")["data"]["topicId"]);
    assert_eq!((&broker["version"], &broker["data"]["brokerEpoch"]), (&json!(3), &broker["offset"]));
    let unfencing = json!({"brokerId": 2, "brokerEpoch": broker["offset"], "fenced": -1});
    assert_eq!(of("BROKER_REGISTRATION_CHANGE_RECORD")["data"], unfencing);
    let first = json!({
        "partitionId": 0, "topicId": id, "replicas": [1, 2], "isr": [1, 2], "removingReplicas": [], "addingReplicas": [],
        "leader": 2, "leaderEpoch": 0, "partitionEpoch": 0, "directories": ["AAAAAAAAAAAAAAAAAAAAAA", disk],
    });
    assert_eq!(data_of(&records, "PARTITION_RECORD")[0], first);
    assert_eq!(of("PARTITION_CHANGE_RECORD")["data"]["directories"], json!(["AAAAAAAAAAAAAAAAAAAAAQ", disk]));
    let config = json!({"resourceType": 2, "resourceName": "orders", "name": "retention.ms", "value": "5"});
    assert_eq!(of("CONFIG_RECORD")["data"], config);
    assert_eq!(of("PRODUCER_IDS_RECORD")["data"]["nextProducerId"], 1000);
    assert_eq!(data_of(&records, "FEATURE_LEVEL_RECORD"), [json!({"name": "metadata.version", "featureLevel": 21})]);
}

#[test]
fn an_input_that_sets_the_metadata_version_gets_no_bootstrap_records() {
    let site = Site::fresh("");
    let input = format!("{NO_OP}\n{}", rows(&[("FeatureLevel", r#""name":"metadata.version","featureLevel":14"#)]));
    site.produce("node-1 --apply", &input).exits(0);
    assert_eq!(site.state("node-1").len(), 1);
}

#[test]
fn a_bad_row_is_named_and_nothing_is_written() {
    let site = Site::fresh("--release-version 3.7");
    let base = rows(&[
        ("RegisterBroker", r#""brokerId":1,"logDirs":["JEXY6aqzQY232P5TStzaFg"]"#),
        ("Topic", r#""name":"t""#),
        ("Partition", r#""topic":"t","replicas":[1]"#),
    ]);
    site.produce("node-1 --apply", &base).exits(0);
    let before = site.files("node-1");
    let acl = r#""resourceType":"TOPIC","resourceName":"t","operation":"READ""#;
    #[rustfmt::skip]
    let cases = [
        ("Topic", r#""nmae":"u""#, "nmae: Topic has no such field", false),
        ("Topic", r#""name":"u","name":"v""#, "name: it is given twice", false),
        ("Topic", "", "name: Topic needs it", false),
        ("Topic", r#""name":"t""#, "name: Topic would stop a controller", true),
        ("Topic", r#""name":"../u""#, "name: '../u' cannot name a topic", true),
        ("Partition", r#""topic":"u","replicas":[1]"#, "topic: no topic is named 'u'", false),
        ("Partition", r#""topic":"t","replicas":[1,"2"]"#, "replicas[1]: it must be a whole number", false),
        ("Partition", r#""topic":"t","replicas":[1],"partitionId":5"#, "partitionId: it is 5", true),
        ("Partition", r#""topic":"t","replicas":[1,1]"#, "isr: it has a negative or repeated", true),
        ("PartitionChange", r#""topic":"t","partitionId":3"#, "partitionId: PartitionChange would stop", true),
        ("PartitionChange", r#""topic":"t","partitionId":0,"leader":2"#, "leader: broker 2 would lead", true),
        ("PartitionChange", r#""topic":"t","partitionId":0,"lastKnownElr":[1]"#, "lastKnownElr: it needs version 2", false),
        ("UnregisterBroker", r#""brokerId":1"#, "brokerId: broker 1 is still in the ISR or ELR of t-0", true),
        ("BrokerRegistrationChange", r#""brokerId":1,"brokerEpoch":999"#, "brokerEpoch: BrokerRegistrationChange would", true),
        ("RegisterBroker", r#""brokerId":2,"logDirs":["JEXY6aqzQY232P5TStzaFg"]"#, "logDirs: broker 1 has", true),
        ("RegisterBroker", r#""brokerId":2,"endPoints":[{"name":"A","port":70000}]"#, "endPoints[0].port: it must be", false),
        ("Config", r#""topic":"t","name":"a.password","value":"[redacted]""#, "value: it holds [redacted]", true),
        ("Config", r#""topic":"t","name":"retention.ms","value":"1d""#, "value: retention.ms must be a whole number", true),
        ("Config", r#""resourceType":4,"resourceName":"b","name":"a","value":"""#, "resourceName: 'b' is no broker id", true),
        ("Config", r#""topic":"t","name":"a","value":3.10"#, "value: this number might not", false),
        ("Config", r#""topic":"t","name":"a","value":12345678901234567890123"#, "value: this number might not", false),
        ("ClientQuota", r#""entity":[{"entityType":"user"}],"key":"a","value":1"#, "entity[0].entityName: ClientQuota needs", false),
        ("FeatureLevel", r#""name":"metadata.version","featureLevel":16"#, "featureLevel: a downgrade", true),
        ("FeatureLevel", r#""name":"group.version","featureLevel":9"#, "featureLevel: no release", true),
        ("AccessControlEntry", &format!(r#"{acl},"principal":"alice""#), "principal: 'alice' is no principal", true),
        ("AccessControlEntry", &format!(r#"{acl},"principal":"User:a","patternType":"ANY""#), "patternType: it cannot be", true),
    ];
    for (name, data, complaint, can_be_forced) in cases {
        let input = format!("{NO_OP}\n{}", rows(&[(name, data)]));
        site.produce("node-1 --apply", &input).exits(2).says(&format!("line 2, field {complaint}"));
        site.produce("node-1 --unchecked", &input).exits(if can_be_forced { 0 } else { 2 });
    }
    for (input, complaint) in [
        ("", "holds no record"),
        ("[", "line 1: it is not JSON"),
        (r#"{"type":"Topic","name":"u"}"#, "fields inside data"),
        (r#"{"type":"ClearElr","data":{"topicName":""}}"#, "needs metadata.version 23"),
        (r#"{"type":"EndTransaction"}"#, "no transaction is open"),
        (r#"{"type":"Topic","transaction":"aborted","data":{"name":"u"}}"#, "never committed"),
        (r#"{"type":"Topic","transaction":"open","data":{"name":"u"}}"#, "never committed"),
        (r#"{"type":"KRaftVersion"}"#, "--with-control"),
        (r#"{"raw":"AWQAAA=="}"#, "its type, 100, is unknown"),
    ] {
        site.produce("node-1 --apply", input).exits(2).says(complaint);
    }
    let redacted = site.run("dump F/incident/node-1 -o jsonl --type UserScramCredential").stdout;
    site.produce("node-1 --apply", &redacted).exits(2).says("line 1, field salt").says("--show-secrets");
    assert_eq!(site.files("node-1"), before);
}

#[test]
fn an_aborted_transaction_is_taken_back_and_an_open_one_blocks_the_log() {
    let (site, begin) = (Site::fresh(""), rows(&[("BeginTransaction", "")]));
    let input = [begin.clone(), topic("t"), rows(&[("AbortTransaction", "")]), topic("t"), begin].concat();
    site.produce("node-1 --apply", &input).exits(0).prints("stays open");
    let began = site.last_offset("node-1");
    site.produce("node-1", NO_OP).exits(2).says(&format!("--cut-at {began}"));
    site.run(&format!("recover log node-1 --cut-at {began} --apply")).exits(0).prints("never ended");
    site.produce("node-1", NO_OP).exits(0);
}

#[test]
fn rows_beyond_one_batch_get_a_transaction_where_there_is_one() {
    let value = "x".repeat(30_000);
    let large = rows(&[("Config", &format!(r#""resourceType":4,"resourceName":"","name":"a","value":"{value}""#))]);
    let many = format!("{NO_OP}\n").repeat(20_001);
    for (release, input, sizes) in [
        ("3.9", &many, &[1, 10_000, 10_000, 1, 1][..]),
        ("3.5", &many, &[10_000, 10_000, 1]),
        ("3.9", &large.repeat(300), &[1, 279, 21, 1]),
    ] {
        let site = Site::fresh(&format!("--release-version {release}"));
        site.produce("node-1 --apply", NO_OP).exits(0);
        let plan = site.produce("node-1 --apply -o json", input).exits(0).json();
        let (first, last) = (plan["firstOffset"].as_i64().unwrap(), plan["lastOffset"].as_i64().unwrap());
        let found = batches(&std::fs::read(site.segment("node-1", first)).unwrap());
        let bases: Vec<i64> = found.iter().map(|(_, base)| *base).chain([last + 1]).collect();
        assert_eq!(bases.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>(), sizes);
        let opener = &site.rows(&format!("dump node-1 --from {first} --to {first}"))[0]["type"];
        assert_eq!(opener == "BEGIN_TRANSACTION_RECORD", release == "3.9");
    }
}

#[test]
fn a_seed_and_a_time_fix_the_bytes_and_segments_roll() {
    let input: String = (0..20).map(|index| topic(&format!("t{index}"))).collect();
    let files = |seed: u32| {
        let site = Site::sole_voter();
        let flags = "--timestamp 2027-01-01T00:00:00Z --batch-records 2 --segment-bytes 400 --apply";
        site.produce(&format!("node-1 --seed {seed} {flags}"), &input).exits(0);
        site.run("check node-1").exits(0);
        site.files("node-1")
    };
    let first = files(1);
    let added = first.iter().filter(|(name, _)| name.ends_with(".log")).skip(1);
    assert_eq!(added.map(|(_, bytes)| batches(bytes).len()).collect::<Vec<_>>(), [3, 3, 3, 1]);
    assert!(first == files(1) && first != files(2));
}

#[test]
fn several_voters_must_all_be_there_and_level() {
    let site = Site::with("diverged", &["node-1", "node-2", "node-3", "node-11"]);
    let broker = site.files("node-11");
    site.produce("node-2 node-3", NO_OP).exits(2).says("voter 1 is missing").says("--risk-fork");
    site.produce("node-2 node-3 --risk-fork", NO_OP).exits(0).prints("Start the edited nodes first");
    site.produce("node-11", NO_OP).exits(2).says("voters 1, 2, 3 are missing");
    site.produce(".", NO_OP).exits(2).says("not identical").says("kraftlog recover log");
    site.run("recover log node-1 node-2 node-3 --from-copy . --apply").exits(0).prints("phantom");
    let highest = site.run("status node-2 -o json").json()["lastEpoch"].as_i64().unwrap();
    let plan = site.produce(". --apply -o json", &topic("added")).exits(0).json();
    assert!(plan["epoch"].as_i64().unwrap() >= highest + 1000);
    assert!(site.log("node-1") == site.log("node-2") && site.log("node-2") == site.log("node-3"));
    assert_eq!(site.files("node-11"), broker);
    site.run("check .").exits(0);
}

#[test]
fn a_lossless_downgrade_is_allowed_and_a_lossy_one_gets_no_snapshot() {
    let level = |level: i16| rows(&[("FeatureLevel", &format!(r#""name":"metadata.version","featureLevel":{level}"#))]);
    Site::fresh("--release-version 3.9").produce("node-1", &level(17)).exits(0);
    let site = Site::with("single", &["node-1"]);
    site.produce("node-1 --unchecked --apply", &level(7)).exits(0);
    site.run("recover snapshot node-1 --at end --apply").exits(2).says("cannot hold the state");
}

#[test]
fn the_bootstrap_records_take_min_isr_from_the_configuration_or_warn() {
    let site = Site::fresh("");
    site.produce("node-1", NO_OP).exits(0).prints("min.insync.replicas is stored as 1");
    std::fs::write(site.path("values"), "isr=2").unwrap();
    let setting = "controller.quorum.bootstrap.servers=localhost:19001\nmin.insync.replicas=${file:values:isr}";
    site.configure(1, setting);
    site.produce("node-1.properties", NO_OP).exits(2).says("names no provider");
    let class = "org.apache.kafka.common.config.provider.FileConfigProvider";
    site.configure(1, &format!("{setting}\nconfig.providers=file\nconfig.providers.file.class={class}"));
    assert!(!site.produce("node-1.properties --apply", NO_OP).exits(0).stdout.contains("stored as 1"));
    assert_eq!(data_of(&site.state("node-1"), "CONFIG_RECORD")[0]["value"], "2");
}

#[test]
fn a_dump_of_whole_transactions_is_accepted_however_they_ended() {
    let (site, begin) = (Site::fresh(""), rows(&[("BeginTransaction", "")]));
    let input = [begin.clone(), topic("t"), rows(&[("AbortTransaction", "")]), begin, topic("u")].concat();
    site.produce("node-1 --apply", &input).exits(0);
    Site::fresh("").produce("node-1", &text_of(&site, "dump node-1")).exits(0);
}

#[test]
fn every_command_takes_a_nested_transaction_as_kafka_does() {
    for (end, fate, is_state) in [("EndTransaction", "committed", true), ("AbortTransaction", "aborted", false)] {
        let site = Site::sole_voter();
        let (outer, inner) = (("Topic", r#""name":"outer""#), ("Topic", r#""name":"inner""#));
        let nested = rows(&[("BeginTransaction", ""), outer, ("BeginTransaction", ""), inner, (end, ""), ("NoOp", "")]);
        site.produce("node-1", &nested).exits(2).says("line 3").says("would stop a controller");
        site.produce("node-1 --unchecked --apply", &nested).exits(0);
        site.run("check node-1").exits(1).prints("bad-transaction").prints("a controller exits");

        // A broker passes over the second beginning, so one end decides on both topics.
        let topics = site.run("show topics node-1 -o jsonl").exits(1).rows();
        for name in ["outer", "inner"] {
            assert_eq!(topics.iter().any(|topic| topic["topic"] == name), is_state, "{name}");
        }
        let dumped = site.rows("dump node-1 --from 277");
        let fates: Vec<_> = dumped.iter().map(|row| row["transaction"].as_str().unwrap_or("none")).collect();
        assert_eq!(fates, [fate, fate, fate, fate, fate, "none"]);
    }
}

#[test]
fn an_acl_that_says_the_same_as_another_is_refused_until_that_one_is_gone() {
    let site = Site::fresh("");
    let fields = r#""resourceType":"TOPIC","resourceName":"t","principal":"User:a","operation":"READ""#;
    let acl = rows(&[("AccessControlEntry", fields)]);
    site.produce("node-1", &acl.repeat(2)).exits(2).says("line 2").says("says the same");
    site.produce("node-1 --apply", &acl).exits(0);
    site.produce("node-1", &acl).exits(2).says("says the same");
    let id = &site.rows("show acls node-1")[0]["id"];
    let removal = rows(&[("RemoveAccessControlEntry", &format!(r#""id":{id}"#))]);
    site.produce("node-1", &(removal + &acl)).exits(0);
}
