//! `bundle --anonymize` keeps the story and the findings, and no name. `src/anonymize/tests.rs` covers each record.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;

use flate2::read::GzDecoder;
use serde_json::{Value, json};

use super::{Place, pick};
use crate::support::log::{NOON, batch, batch_of_bytes, foreign, no_op, record, topic, topic_config};
use crate::support::{assert_matches_schema, copy, edit, fixture, json_lines};

const MARKER: &str = "zebracorn";
const LOG: &str = "__cluster_metadata-0";
const FIRST_SEGMENT: &str = "__cluster_metadata-0/00000000000000000000.log";

impl Place {
    fn with_fixture(name: &str) -> Self {
        let place = Self::empty();
        copy(&fixture(name), &place.path(name));
        place
    }

    /// Writes `plain.tar.gz` and `shared.tar.gz`, and returns what the second command said.
    fn bundle_both_ways(&self, source: &str) -> String {
        assert!(self.run(&format!("bundle {source} --into plain.tar.gz")).status < 2);
        let output = self.run(&format!("bundle {source} --anonymize --into shared.tar.gz"));
        assert!(output.status < 2, "{output:?}");
        output.stderr
    }

    /// All of the archive, with its headers.
    fn shared_text(&self) -> String {
        let mut bytes = Vec::new();
        GzDecoder::new(File::open(self.path("shared.tar.gz")).unwrap()).read_to_end(&mut bytes).unwrap();
        String::from_utf8_lossy(&bytes).to_lowercase()
    }

    #[track_caller]
    fn assert_hides(&self, names: &[&str]) {
        let text = self.shared_text();
        for name in names {
            let around = text.find(name).map(|at| &text[text.floor_char_boundary(at.saturating_sub(200))..at]);
            assert_eq!(around, None, "before {name}");
        }
    }

    #[track_caller]
    fn assert_same_findings(&self, context: &str) -> Vec<String> {
        let findings = |bundle: &str| {
            let checkup = self.run(&format!("check {bundle} -o json")).json();
            let line = |it: &Value| format!("{} {} {} {}", it["code"], it["severity"], it["nodeId"], it["offset"]);
            let mut lines: Vec<String> = checkup["findings"].as_array().unwrap().iter().map(line).collect();
            lines.sort();
            lines
        };
        let plain = findings("plain.tar.gz");
        assert_eq!(findings("shared.tar.gz"), plain, "{context}");
        plain
    }

    fn stand_in(&self, kind: &str, name: &str) -> String {
        let lines = json_lines(&fs::read_to_string(self.path("shared.key")).unwrap());
        let line = lines.iter().find(|line| line["kind"] == kind && line["name"] == name);
        line.unwrap_or_else(|| panic!("the key lacks {name}"))["standIn"].as_str().unwrap().to_owned()
    }
}

#[test]
fn the_story_and_the_findings_of_real_clusters_stay() {
    for name in ["incident", "elr", "diverged", "single", "kafka-3.6", "kafka-3.9", "kafka-4.4", "migration-3.9"] {
        let place = Place::with_fixture(name);
        let said = place.bundle_both_ways(name);
        assert!(!said.contains("leaves out"), "{said}");
        place.assert_hides(&["payments", "orders", "billing", "audit.log", "ledger", "test-only"]);
        place.assert_same_findings(name);
        let story = |bundle: &str| {
            let rows = place.run(&format!("timeline {bundle} -o jsonl")).rows();
            let keys = ["kind", "type", "incident", "severity", "offset", "timestamp", "endOffset", "topicId"];
            let mut lines: Vec<String> = pick(&rows, &keys).as_array().unwrap().iter().map(Value::to_string).collect();
            lines.sort();
            lines
        };
        assert_eq!(story("shared.tar.gz"), story("plain.tar.gz"), "{name}");
    }
}

#[test]
fn the_disks_still_show_what_was_lost() {
    let place = Place::with_cluster("unclean");
    place.bundle_both_ways("unclean");
    place.assert_hides(&["ledger", "unclean/", "b11a"]);
    place.assert_same_findings("unclean");
    let ledger = place.stand_in("topic", "ledger");
    place.run("timeline shared.tar.gz").prints(&format!("{ledger}-0: offsets 100 to 209 were lost"));
    assert_eq!(place.run(&format!("why {ledger}-1 shared.tar.gz -o json")).json()["bestCandidate"], 12);

    let place = Place::with_cluster("deleted");
    place.bundle_both_ways("deleted");
    place.assert_hides(&["payments", "billing", "search"]);
    place.assert_same_findings("deleted");
    assert!(place.shared_text().contains(&format!(r#""group":"{}""#, place.stand_in("group", "billing"))));
}

#[test]
fn an_acls_prefix_covers_the_same_names() {
    let place = Place::with_fixture("single");
    let acl = |prefix: &str| {
        let data = json!({"resourceType": "TOPIC", "resourceName": prefix, "patternType": "PREFIXED", "host": "*",
            "principal": "User:carol", "operation": "READ", "permissionType": "ALLOW"});
        json!({"type": "AccessControlEntry", "data": data})
    };
    let topics = ["shop.eu", "shop.us", "shoes"].map(|name| json!({"type": "Topic", "data": {"name": name}}));
    let rows: String = topics.iter().chain(&[acl("shop.e"), acl("__cons")]).map(|row| format!("{row}\n")).collect();
    let mut produce = crate::support::command();
    fs::write(place.path("rows"), rows).unwrap();
    produce.arg("produce").arg(place.path("single/node-1")).args(["--apply", "--unchecked"]);
    crate::support::Output::of(produce.stdin(File::open(place.path("rows")).unwrap())).exits(0);
    place.bundle_both_ways("single/node-1");

    let may_read = |topic: &str| {
        let user = place.stand_in("user", "carol");
        place.run(&format!("can User:{user} read topic:{topic} shared.tar.gz -o json")).json()["allowed"] == true
    };
    let allowed = ["shop.eu", "shop.us", "shoes"].map(|name| may_read(&place.stand_in("topic", name)));
    assert_eq!(allowed, [true, false, false]);
    assert!(may_read("__consumer_offsets"));
}

#[test]
fn no_file_and_no_file_name_passes_a_marker_on() {
    let place = Place::with_cluster("healthy");
    let node = format!("{MARKER}/{MARKER}-1");
    fs::create_dir(place.path(MARKER)).unwrap();
    fs::rename(place.path("healthy/b12"), place.path(&node)).unwrap();
    let write = |name: &str, text: &str| {
        let path = place.path(&node).join(name.replace('@', MARKER));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.replace('@', MARKER)).unwrap();
    };
    let config = "# @\nnode.id=12\nprocess.roles=broker\nlog.dirs=.\nbroker.rack=@\nbroker.rack=@2\n@.key=@\n\
        listeners=@://@.example:9092\nlistener.name.@.ssl.key.password=@\nsuper.users=User:@\n@\n";
    write("../@.properties", &config.replace("=.\n", "=@-1\n"));
    write("meta.properties", "# @\nversion=1\nnode.id=12\ncluster.id=@\n@=@\n");
    write(".kafka_cleanshutdown", r#"{"version":0,"brokerEpoch":"@","@":1}"#);
    write("recovery-point-offset-checkpoint", "0\n1\n@ 0 5\n");
    for name in ["cleaner-offset-checkpoint", "bootstrap.checkpoint", "@-0/partition.metadata", "@/@", "@-1.@-stray/@"]
    {
        write(name, "@ and @ and @");
    }
    write(&format!("{LOG}/quorum-state"), "{\"clusterId\":\"@\",\"@\":[],\"votedDirectoryId\":\"@\"}\n@");
    write(&format!("{LOG}/partition.metadata"), "version: @\ntopic_id: AAAAAAAAAAAAAAAAAAAAAQ\n@");
    let endings = ["log", "index", "timeindex", "txnindex", "snapshot", "log.deleted", "@"];
    let numbered = endings.map(|ending| format!("00000000000000009000.{ending}"));
    let others = ["leader-epoch-checkpoint", "@.log", "00000000000000000009-0000000001-@.checkpoint.part"];
    for name in numbered.iter().map(String::as_str).chain(others) {
        // As long as a whole number of index entries of either kind.
        write(&format!("{LOG}/{name}"), "@@@@@@@@");
    }
    std::os::unix::fs::symlink(MARKER, place.path(&node).join(LOG).join("00000000000000009999.log")).unwrap();

    let said = place.bundle_both_ways(&format!("{MARKER}/{MARKER}.properties"));
    assert!(said.contains("leader-epoch-checkpoint: the bundle leaves out all that it holds"), "{said}");
    place.assert_hides(&[MARKER]);
    place.unpack(&place.path("shared.tar.gz"), "u");
    let manifest = fs::read_to_string(place.path("u/node-12/kraftlog-bundle.json")).unwrap();
    assert_matches_schema("bundle", &serde_json::from_str(&manifest).unwrap());
    assert!(manifest.contains("leader-epoch-checkpoint"), "{manifest}");
}

#[test]
fn what_cannot_be_decoded_is_left_out_and_named_and_check_finds_the_same() {
    let (time, marked) = (NOON + 9_000_000_000, || topic(MARKER, 77));
    let gzipped = |next| {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
        packed.write_all(&batch(0, 1, time, &[marked()])[61..]).unwrap();
        batch_of_bytes(next, 1, time, 1, 1, &packed.finish().unwrap())
    };
    let changed = |next, change: fn(&mut Vec<u8>)| {
        let mut bytes = batch(next, 1, time, &[topic_config(MARKER, "plug.in", MARKER), no_op()]);
        change(&mut bytes);
        bytes
    };
    let with = |next, value: Vec<u8>| batch(next, 1, time, &[value]);
    let followed = |bytes: Vec<u8>, next: i64| [bytes, with(next + 2, no_op())].concat();
    let base = Place::with_fixture("kafka-4.4");
    let last = base.run("dump kafka-4.4/node-1 -o jsonl").rows().pop().unwrap();
    let (next, epoch) = (last["offset"].as_i64().unwrap() + 1, last["epoch"].as_i64().unwrap() as i32);
    let record_of = "the content of a record";
    let cases = [
        (with(next, [foreign(77), MARKER.into()].concat()), record_of),
        (with(next, [&[1, 2, 9], MARKER.as_bytes()].concat()), record_of),
        (with(next, record(2, &[MARKER.as_bytes()])), record_of),
        (with(next, MARKER.into()), record_of),
        (with(next, [&[1, 20, 0, 1, 5, 9], MARKER.as_bytes()].concat()), "a tagged field"),
        (batch_of_bytes(next, 1, time, 0, 1, MARKER.as_bytes()), "the rest of a batch"),
        (batch_of_bytes(next, 1, time, 4, 1, MARKER.as_bytes()), "the records of a batch that cannot be unpacked"),
        (changed(next, |bytes| bytes.truncate(bytes.len() - 3)), "bytes that are damaged"),
        (followed(changed(next, |bytes| bytes[62] ^= 1), next), "bytes that are damaged"),
        (followed(MARKER.repeat(9).into(), next), "bytes that are damaged"),
        (followed(changed(next, |bytes| bytes[11] += 1), next), ""),
        (gzipped(next), ""),
        (vec![0; 100], ""),
    ];
    for (index, (mut tail, named)) in cases.into_iter().enumerate() {
        // No checksum covers the epoch.
        for start in memchr::memmem::find_iter(&tail.clone(), &[0, 0, 0, 1, 2]) {
            tail[start..start + 4].copy_from_slice(&epoch.to_be_bytes());
        }
        let place = Place::empty();
        copy(&fixture("kafka-4.4/node-1"), &place.path("n"));
        let files = place.path("n").join(LOG).read_dir().unwrap().map(|entry| entry.unwrap().path());
        let segment = files.filter(|path| path.extension().is_some_and(|it| it == "log")).max().unwrap();
        edit(&segment, |bytes| bytes.extend(tail));
        let said = place.bundle_both_ways("n");
        match named {
            "" => assert!(!said.contains("leaves out"), "case {index}: {said}"),
            _ => assert!(said.contains(&format!("the bundle leaves out {named}")), "case {index}: {said}"),
        }
        place.assert_hides(&[MARKER]);
        place.assert_same_findings(&format!("case {index}"));
        let dump = |bundle: &str| place.run(&format!("dump {bundle} -o jsonl"));
        assert_eq!(dump("shared.tar.gz").column("offset"), dump("plain.tar.gz").column("offset"), "case {index}");
        assert!(!dump("shared.tar.gz --show-secrets").stdout.contains(MARKER), "case {index}");
    }
}

#[test]
fn mistakes_in_a_configuration_stay_mistakes() {
    for (index, (mistake, code)) in [
        ("log.retention.ms=7d\n", "bad-setting"),
        ("node.id=7\nnode.id=1\n", "misread-property"),
        ("broker.rack=zürich\n", "misread-property"),
        ("create.topic.policy.class.name=com.example.Policy\n", "indirect-settings"),
        ("controller.listener.names=ELSEWHERE\n", "bad-setting"),
    ]
    .into_iter()
    .enumerate()
    {
        let place = Place::with_fixture("single");
        edit(&place.path("single/node-1.properties"), |bytes| bytes.extend(mistake.bytes()));
        place.bundle_both_ways("single/node-1.properties");
        let findings = place.assert_same_findings(mistake);
        assert!(findings.iter().any(|it| it.contains(code)), "{index}: {findings:?}");
    }
}

#[test]
fn the_key_is_private_and_gives_the_same_stand_ins_again() {
    let place = Place::with_fixture("incident");
    let topics = |bundle: &str| place.run(&format!("show topics {bundle} -o jsonl")).exits(0).column("topic");
    place
        .run("bundle incident/node-1 --anonymize --into shared.tar.gz")
        .exits(0)
        .says("shared.key lists the real names");
    assert_eq!(place.path("shared.key").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let key = fs::read_to_string(place.path("shared.key")).unwrap();
    assert!(!key.contains("test-only") && !place.shared_text().contains("kraftlogkey"));
    assert!(topics("shared.tar.gz").contains(&place.stand_in("topic", "payments").into()));

    place.run("bundle incident/node-1 --anonymize --key shared.key --into again.tar.gz").exits(0);
    assert_eq!(topics("again.tar.gz"), topics("shared.tar.gz"));
    assert_eq!(fs::read_to_string(place.path("shared.key")).unwrap(), key);
    place.run("bundle incident/node-1 --anonymize --into other.tar.gz").exits(0);
    assert_ne!(topics("other.tar.gz"), topics("shared.tar.gz"));

    place.run("bundle incident/node-1 --anonymize").exits(2).says("give --key FILE");
    place.run("bundle incident/node-1 --anonymize --into a.key").exits(2).says("a file of its own");
    place
        .run("bundle incident/node-1 --anonymize --into b.tar.gz --key incident/actions.txt")
        .exits(2)
        .says("not a key");
    assert!(!place.path("b.tar.gz").exists());
}

#[test]
fn a_key_of_version_1_gives_the_stand_ins_that_it_lists() {
    let place = Place::with_fixture("incident");
    copy(&fixture("disks/key-version-1.jsonl"), &place.path("shared.key"));
    let key = fs::read(place.path("shared.key")).unwrap();
    place.run("bundle incident/node-12.properties --anonymize --into shared.tar.gz").exits(0);
    assert!(fs::read(place.path("shared.key")).unwrap() == key, "a name has got a second stand-in");
}

#[test]
fn edits_refuse_it_in_any_form() {
    let place = Place::with_fixture("incident");
    place.bundle_both_ways("incident/node-1.properties");
    place.unpack(&place.path("shared.tar.gz"), "u");
    place.run("bundle u --into repacked.tar.gz").exits(0);
    let node = format!("u/node-1/{}", place.stand_in("path", "node-1"));
    place.run(&format!("status {node}")).exits(0);
    let sources =
        ["shared.tar.gz", "repacked.tar.gz", "u", &node, &format!("{node}/{LOG}"), &format!("{node}/{FIRST_SEGMENT}")];
    for source in sources {
        for edit in ["produce", "recover log", "recover quorum --config incident/node-1.properties --into new"] {
            place.run(&format!("{edit} {source} --apply")).exits(2).says("is from an anonymized bundle");
        }
        place.run(&format!("snapshot {source} --into new")).exits(2).says("is from an anonymized bundle");
    }
}
