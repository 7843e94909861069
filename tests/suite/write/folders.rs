//! `recover topic`, `recover folders`, `recover install` and `recover set-aside`: the edits that rename.

use std::collections::BTreeMap;
use std::fs::{self, File};

use rustix::fs::{FlockOperation, fcntl_lock};
use serde_json::{Value, json};

use crate::support::{assert_matches_schema, copy, edit, fixture};
use crate::write::cluster::{assert_says, risks, topic_id};
use crate::write::{LOG, Site, rows};

const ALL: &str = "c1 b11.properties b12.properties";
const DIRECTORIES: [&str; 4] = ["c1", "b11a", "b11b", "b12"];

fn apply(site: &Site, line: &str) -> Value {
    let plan = site.run(&format!("recover {line} --apply -o json")).exits(0).json();
    assert_matches_schema("recover", &plan);
    plan
}

fn all_files(site: &Site) -> Vec<BTreeMap<String, Vec<u8>>> {
    DIRECTORIES.iter().map(|directory| site.files(directory)).collect()
}

/// The contents of a directory's segments, whatever their folders are called.
fn messages(site: &Site, directory: &str) -> Vec<Vec<u8>> {
    let segments = site.files(directory).into_iter().filter(|(name, _)| name.ends_with(".log") && !name.contains(LOG));
    let mut contents: Vec<_> = segments.map(|(_, bytes)| bytes).collect();
    contents.sort();
    contents
}

fn manifest(site: &Site, plan: &Value) -> Value {
    let path = site.path(plan["backup"].as_str().unwrap()).join("kraftlog-backup.json");
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Takes back the last renames of an edit, as if it had been killed before them.
fn interrupt(manifest: &Value, count: usize) {
    let directories = manifest["renames"].as_array().unwrap().iter();
    let steps = directories.flat_map(|it| it["steps"].as_array().unwrap().iter().map(move |step| (it, step)));
    for (renames, step) in steps.rev().take(count) {
        let path = |key: &str| format!("{}/{}", renames["directory"].as_str().unwrap(), step[key].as_str().unwrap());
        fs::rename(path("to"), path("from")).unwrap();
    }
}

/// With topic `t`, of id 1, on broker 11 in leader epoch 20.
fn with_topic() -> Site {
    let topic = format!(r#""name":"t","topicId":"{}""#, topic_id(1));
    Site::small("", &[("Topic", &topic), ("Partition", r#""topic":"t","replicas":[11],"leaderEpoch":20"#)])
}

#[test]
fn a_deleted_topic_comes_back_with_its_folders_and_offsets() {
    let site = Site::cluster("deleted");
    let (before, held) = (all_files(&site), messages(&site, "b12"));
    site.run(&format!("recover topic orders {ALL}")).exits(0).prints("the deleted topic payments");
    site.run(&format!("recover topic order {ALL}")).exits(2).says("did you mean orders?");
    site.run("recover topic orders b12").exits(2).says("no controller's directory");
    assert_eq!(all_files(&site), before);

    let orders = apply(&site, &format!("topic orders {ALL}"));
    let payments = apply(&site, &format!("topic payments {ALL} --offsets-file p.csv"));
    assert_eq!(site.topics("c1"), site.topics("c1 --at 237"));
    assert_eq!(site.settings("c1", "payments"), ["max.message.bytes=2000000", "retention.ms=2592000000"]);
    let (old, new) = (site.partition("c1 --at 237", "orders-0"), site.partition("c1", "orders-0"));
    assert!(new["leaderEpoch"].as_i64() > old["leaderEpoch"].as_i64());
    assert_eq!((&new["replicas"], &new["isr"]), (&old["replicas"], &json!([new["leader"]])));
    assert_eq!(site.names("b12", "orders"), ["orders-0", "orders-1", "orders-2"]);
    assert_eq!(site.names("b11b", "payments"), ["payments-0"]);
    assert!(site.names("b12/orders-0", "").iter().all(|name| !name.ends_with("index")));
    assert_eq!(messages(&site, "b12"), held);

    // As kafka-dump-log shows them before their tombstones.
    let offsets = |plan: &Value| fs::read_to_string(site.path(plan["offsetsFile"].as_str().unwrap())).unwrap();
    assert_eq!(offsets(&orders), "billing,orders,0,80\nbilling,orders,1,80\nbilling,orders,2,80\netl,orders,1,9\n");
    assert_eq!(offsets(&payments), "search,payments,0,17\nsearch,payments,1,23\n");
    assert_says(&orders, "nextSteps", "--group billing --group etl --execute");
    assert_matches_schema("backup", &manifest(&site, &orders));
    site.run("check c1").exits(0);
    // A broker that started on its old copy would find the topics deleted.
    assert_eq!((site.log("b11a"), site.log("b12")), (site.log("c1"), site.log("c1")));
    assert_eq!(site.state(&site.last_snapshot("c1")), site.state("c1"));
    site.run(&format!("recover topic orders {ALL} --apply")).exits(0).says("nothing to do");

    apply(&site, "undo b11b");
    apply(&site, &format!("undo {}", orders["backup"].as_str().unwrap()));
    assert_eq!(all_files(&site), before);
}

#[test]
fn a_broker_that_missed_the_deletion_does_not_carry_it_out_later() {
    let site = with_topic();
    site.add_folder(11, "t-0", 1, &[0]);
    copy(&site.path("node-1").join(LOG), &site.path("b11").join(LOG));
    site.produce("node-1 --apply", &rows(&[("RemoveTopic", r#""topic":"t""#)])).exits(0);
    let plan = apply(&site, "topic t node-1 b11.properties");
    assert_eq!(site.log("b11"), site.log("node-1"));
    assert_says(&plan, "nextSteps", "set-aside DIR --apply`, where DIR is its metadata directory: 12, 13.");
}

#[test]
fn the_brokers_can_do_their_part_on_their_own() {
    let site = Site::cluster("deleted");
    site.run("recover folders b12 --metadata c1 --apply").exits(0).says("nothing to do").prints("recover topic");
    let plan = apply(&site, "topic orders c1");
    assert_eq!(risks(&plan), ["unseen-broker orders 11", "unseen-broker orders 12"]);
    assert_says(&plan, "nextSteps", "On broker 12, before it starts");
    apply(&site, "folders b11.properties --metadata c1");
    assert_eq!(
        [site.names("b11a", "orders"), site.names("b11b", "orders")].concat(),
        ["orders-0", "orders-1", "orders-2"]
    );
    assert_eq!(site.log("b11a"), site.log("c1"));
    assert!(!site.path("b11a").join(LOG).join("quorum-state").exists());
    assert!(site.names("b11a", "payments")[0].ends_with("-delete"));
    site.run("recover folders b11.properties --metadata c1 --apply").exits(0).says("nothing to do");
    site.run("recover folders b12 --metadata F/upgrade/node-1").exits(2).says("one cluster only");
}

#[test]
fn an_interrupted_edit_is_finished_or_undone_from_every_step() {
    let site = Site::cluster("deleted");
    let before = all_files(&site);
    // Each of the four folders takes three renames, and each broker's metadata two.
    for (count, way) in (1..=16).zip(["undo", "finish"].into_iter().cycle()) {
        let plan = apply(&site, &format!("topic payments {ALL}"));
        let after = all_files(&site);
        interrupt(&manifest(&site, &plan), count);
        site.run("recover folders b12 --metadata c1").exits(2).says("was interrupted");
        apply(&site, &format!("{way} b12"));
        if way == "finish" {
            assert_eq!(all_files(&site), after);
            apply(&site, "undo c1");
        }
        assert_eq!(all_files(&site), before);
    }
}

#[test]
fn a_running_broker_is_refused_and_one_that_has_run_is_not_undone() {
    let site = Site::cluster("deleted");
    let lock = File::create(site.path("b11b/.lock")).unwrap();
    fcntl_lock(&lock, FlockOperation::NonBlockingLockExclusive).unwrap();
    let log = site.log("c1");
    site.run(&format!("recover topic orders {ALL} --apply")).exits(2).says("in use by a running process");
    assert_eq!((site.log("c1"), site.names("b12", "orders-0")[0].ends_with("-delete")), (log, true));
    drop(lock);

    apply(&site, &format!("topic orders {ALL}"));
    edit(&site.path(&format!("b12/orders-1/{:020}.log", 0)), |bytes| bytes.push(0));
    site.run("recover undo c1 --apply").exits(2).says("has been written since");
}

#[test]
fn voters_that_stopped_at_different_moments_are_brought_level_first() {
    let site = Site::with("diverged", &["node-1", "node-2", "node-3"]);
    site.run("recover log . --from-copy . --apply").exits(0);
    let more = [("Topic", r#""name":"t""#), ("Partition", r#""topic":"t","replicas":[11]"#)];
    site.produce(". --apply", &rows(&more)).exits(0);
    let id = site.topics("node-1").into_iter().find(|(name, ..)| name == "t").unwrap();
    site.produce("node-2 node-3 --risk-fork --apply", &rows(&[("RemoveTopic", r#""topic":"t""#)])).exits(0);
    let last = site.names(&format!("node-2/{LOG}"), "0").into_iter().rfind(|name| name.ends_with(".log")).unwrap();
    for node in ["node-2", "node-3"] {
        edit(&site.path(node).join(LOG).join(&last), |bytes| bytes.extend([0; 5]));
    }
    apply(&site, "topic t node-1 node-2 node-3");
    assert!(site.topics("node-1").contains(&id));
    assert!(site.log("node-1") == site.log("node-2") && site.log("node-2") == site.log("node-3"));
}

#[test]
fn a_topic_that_was_created_again_has_to_go_first_and_its_folder_is_kept() {
    let site = with_topic();
    let again = format!(r#""name":"t","topicId":"{}""#, topic_id(2));
    let remove = ("RemoveTopic", r#""topic":"t""#);
    site.produce(
        "node-1 --apply",
        &rows(&[remove, ("Topic", &again), ("Partition", r#""topic":"t","replicas":[11]"#)]),
    )
    .exits(0);
    site.add_folder(11, "t-0.1-delete", 1, &[0, 0]);
    site.add_folder(11, "t-0", 2, &[0]);
    let (old, held) =
        (fs::read(site.path(&format!("b11/t-0.1-delete/{:020}.log", 0))).unwrap(), messages(&site, "b11"));
    site.run("recover topic t node-1 b11").exits(2).says("a newer topic").says(&format!("--topic-id={}", topic_id(1)));

    site.produce("node-1 --apply", &rows(&[remove])).exits(0);
    let plan = apply(&site, &format!("topic t node-1 b11 --topic-id={}", topic_id(1)));
    assert_says(&plan, "losses", "kept in -stray folders: t-0");
    assert_eq!(fs::read(site.path(&format!("b11/t-0/{:020}.log", 0))).unwrap(), old);
    assert!(site.names("b11", "t-0.")[0].ends_with("-stray"));
    assert_eq!(messages(&site, "b11"), held);
}

#[test]
fn a_topic_that_the_log_no_longer_knows_comes_back_from_its_folders() {
    let site = Site::small("", &[]);
    site.add_folder(11, "t-0.1-delete", 1, &[0]);
    site.add_folder(12, "t-0.1-delete", 1, &[0, 4]);
    let plan = apply(&site, "topic t node-1 b11 b12");
    assert_eq!(plan["heldTopics"], json!(["t"]));
    let row = site.partition("node-1", "t-0");
    assert_eq!((&row["topicId"], &row["replicas"], &row["isr"]), (&json!(topic_id(1)), &json!([11, 12]), &json!([12])));
    assert_eq!(site.names("b11", "t-"), ["t-0"]);
}

#[test]
fn a_stray_replaces_the_live_folder_only_if_it_is_better() {
    for (live, is_replaced) in [(&[][..], true), (&[0, 0], false), (&[0, 0, 1], false)] {
        let site = with_topic();
        site.add_folder(11, "t-0", 1, live);
        site.add_folder(11, "t-0.1-stray", 1, &[0, 0]);
        let plan = apply(&site, "folders b11.properties --metadata node-1");
        assert_eq!((&plan["applied"], site.path("b11/t-0.1-stray").exists()), (&json!(is_replaced), !is_replaced));
        assert_eq!(site.names("b11", "t-0").len(), 2);
    }
}

#[test]
fn a_future_folder_that_is_longer_than_its_original_takes_its_place() {
    let site = with_topic();
    site.add_folder(11, "t-0", 1, &[0]);
    site.add_folder(11, "t-0.1-future", 1, &[0, 0]);
    let longer = fs::read(site.path(&format!("b11/t-0.1-future/{:020}.log", 0))).unwrap();
    // Without the configuration, a better original may be on another disk.
    assert_eq!(apply(&site, "folders b11 --metadata node-1")["applied"], false);
    apply(&site, "folders b11.properties --metadata node-1");
    assert_eq!(fs::read(site.path(&format!("b11/t-0/{:020}.log", 0))).unwrap(), longer);
    assert!(site.names("b11", "t-0.")[0].ends_with("-stray"));
}

#[test]
fn side_files_are_written_anew_from_the_batches_and_the_metadata() {
    for name in ["t-0", "t-0.1-stray"] {
        let site = with_topic();
        site.add_folder(11, name, 1, &[7, 11, 11, 12]);
        // What a leader in epoch 8 leaves.
        fs::write(site.path(&format!("b11/{name}/leader-epoch-checkpoint")), "0\n2\n7 0\n8 4\n").unwrap();
        fs::remove_file(site.path(&format!("b11/{name}/partition.metadata"))).unwrap();
        let before = site.files("b11");
        apply(&site, "folders b11.properties --metadata node-1");
        let text = |file: &str| fs::read_to_string(site.path("b11/t-0").join(file)).unwrap();
        assert_eq!(text("leader-epoch-checkpoint"), "0\n3\n7 0\n11 1\n12 3\n");
        assert_eq!(text("partition.metadata"), format!("version: 0\ntopic_id: {}", topic_id(1)));
        apply(&site, "undo b11");
        assert_eq!(site.files("b11"), before);
    }
}

#[test]
fn a_revival_also_levels_the_other_topics() {
    let site = with_topic();
    let other = format!(r#""name":"u","topicId":"{}""#, topic_id(2));
    let more = [
        ("RemoveTopic", r#""topic":"t""#),
        ("Topic", &other),
        ("Partition", r#""topic":"u","replicas":[11,12],"isr":[11]"#),
    ];
    site.produce("node-1 --apply", &rows(&more)).exits(0);
    site.add_folder(11, "t-0.1-delete", 1, &[0]);
    site.add_folder(12, "u-0", 2, &[0]);
    apply(&site, "topic t node-1 b11.properties b12.properties");
    assert_eq!(site.partition("node-1", "u-0")["isr"], json!([12]));
    assert!(site.settings("node-1", "u").is_empty());
}

#[test]
fn a_broker_that_would_be_sent_no_snapshot_is_given_the_log() {
    for (release, is_given) in [("3.5", true), ("3.6", false)] {
        let site = Site::with("upgrade", &[]);
        site.configure(1, "controller.quorum.voters=1@localhost:19001");
        site.add_folder(11, "t-0", 1, &[0]);
        let plan = apply(&site, &format!("quorum b11 --release-version {release} -c node-1.properties --into new"));
        assert_eq!(plan["nextSteps"].to_string().contains("recover folders"), is_given);
        apply(&site, "folders b11.properties --metadata new");
        assert_eq!(site.path("b11").join(LOG).exists(), is_given);
    }
}

#[test]
fn metadata_that_is_older_than_a_folder_is_pointed_out() {
    let site = with_topic();
    site.add_folder(11, "t-0", 1, &[21]);
    site.run("recover folders b11 --metadata node-1").exits(0).prints("do not start it yet");
}

#[test]
fn a_recovery_is_installed_whatever_the_directory_holds() {
    let site = Site::cluster("stale");
    apply(&site, "quorum backup -c c1.properties --into new");
    copy(&site.path("c1"), &site.path("with-data"));
    copy(&site.path("b12/archive-0"), &site.path("with-data/archive-0"));
    fs::create_dir_all(site.path("mounted/lost+found")).unwrap();
    for directory in ["c1", "with-data", "mounted", "absent/below"] {
        let before = if site.path(directory).exists() { site.files(directory) } else { BTreeMap::new() };
        apply(&site, &format!("install new {directory}"));
        assert_eq!(site.files(&format!("{directory}/{LOG}")), site.files(&format!("new/{LOG}")));
        assert_eq!(site.status(directory, "directoryId"), site.status("new", "directoryId"));
        assert_eq!(site.state(directory), site.state("new"));
        site.run(&format!("recover install new {directory} --apply")).exits(0).says("nothing to do");
        apply(&site, &format!("undo {directory}"));
        assert_eq!(site.files(directory), before);
    }
    apply(&site, "install new c1");
    site.run("check c1").exits(0);
    assert_eq!(site.names("c1", &format!("{LOG}.")).len(), 1);
}

#[test]
fn an_install_in_the_wrong_place_or_at_the_wrong_time_is_refused() {
    let site = Site::cluster("stale");
    apply(&site, "quorum backup -c c1.properties --into new");
    site.run("recover install new b12 --apply").exits(2).says("belongs to node 12");
    site.run("recover install b12 c1 --apply").exits(2).says("not a directory that");
    site.run("recover install new new/inner --apply").exits(2).says("inside the other");

    let plan = apply(&site, "install new c1");
    interrupt(&manifest(&site, &plan), 2);
    assert!(!site.path("c1/meta.properties").exists());
    site.run("recover install new c1 --apply").exits(2).says("was interrupted");
    apply(&site, "finish c1");
    site.produce("c1 --apply", &crate::write::topic("later")).exits(0);
    site.run("recover install new c1 --apply").exits(2).says("--accept-loss");
}

#[test]
fn a_stored_backup_of_renames_is_still_undone() {
    let site = Site::cluster("stale");
    let before = site.files("b12");
    let stored = fs::read_to_string(fixture("backups/version-2.json")).unwrap();
    let stored = stored.replace("/var/lib/kafka", site.path("b12").to_str().unwrap());
    let manifest: Value = serde_json::from_str(&stored).unwrap();
    let aside = manifest["renames"][0]["steps"][0]["to"].as_str().unwrap();
    fs::rename(site.path("b12").join(LOG), site.path("b12").join(aside)).unwrap();
    fs::create_dir(site.path("saved")).unwrap();

    fs::write(site.path("saved/kraftlog-backup.json"), stored.replace(aside, "../c1")).unwrap();
    site.run("recover undo saved --apply").exits(2).says("outside the node's directory");
    fs::write(site.path("saved/kraftlog-backup.json"), &stored).unwrap();
    apply(&site, "undo saved");
    assert_eq!(site.files("b12"), before);
}

#[test]
fn a_deleted_topic_comes_back_through_bundles() {
    let site = Site::cluster("deleted");
    for broker in ["b11", "b12"] {
        site.run(&format!("bundle {broker}.properties --into {broker}.tar.gz")).exits(0);
    }
    let plan = apply(&site, "topic payments c1 b11.tar.gz b12.tar.gz --offsets-file p.csv");
    assert_says(&plan, "nextSteps", "On broker 12, before it starts, put back or repair the folders of payments-0");
    assert_eq!(fs::read_to_string(site.path("p.csv")).unwrap(), "search,payments,0,17\nsearch,payments,1,23\n");
    site.run("bundle c1.properties --into c1.tar.gz").exits(0);
    apply(&site, "folders b12.properties --metadata c1.tar.gz");
    assert_eq!(site.names("b12", "payments"), ["payments-0", "payments-1"]);
    assert_eq!(site.log("b12"), site.log("c1"));
}

#[test]
fn a_log_is_set_aside_but_not_that_of_the_only_voter() {
    let site = Site::cluster("stale");
    let (before, held) = (all_files(&site), messages(&site, "b11a"));
    site.run("recover set-aside c1 --apply").exits(2).says("--accept-loss");
    apply(&site, "set-aside b11.properties b12");
    assert!(!site.path("b11a").join(LOG).exists() && !site.path("b12").join(LOG).exists());
    assert_eq!(messages(&site, "b11a"), held);
    site.run("recover set-aside b11.properties b12 --apply").exits(0).says("nothing to do");

    fs::create_dir(site.path("b12").join(LOG)).unwrap();
    site.run("recover undo b12 --apply").exits(2).says("has been written since");
    fs::remove_dir(site.path("b12").join(LOG)).unwrap();
    apply(&site, "undo b12");
    assert_eq!(all_files(&site), before);
}
