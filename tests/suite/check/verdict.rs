//! A verdict says what it covered, and only a node that was seen whole is sound.

use serde_json::Value;

use crate::check::rig::{Rig, SEGMENT};

fn first_node(rig: &Rig, sources: &str) -> Value {
    rig.shell(&format!("kraftlog check {sources} -o json")).exits(0).json()["nodes"][0].clone()
}

#[test]
fn each_part_that_was_not_seen_is_named() {
    let rig = Rig::of("disks/healthy");
    rig.shell("tar cf c1.tar c1 c1.properties; mkdir loose; cp -r c1/__cluster_metadata-0 loose/log").exits(0);
    assert_eq!(first_node(&rig, "c1.properties")["sound"], true);
    for (sources, missed) in [
        ("c1", "settings"),
        ("c1.tar", "owners and free space"),
        ("loose/log", "identity"),
        (&format!("c1/__cluster_metadata-0/{SEGMENT}"), "the rest of the node"),
        ("b11b", "partition folders"),
    ] {
        let node = first_node(&rig, sources);
        assert_eq!((&node["verdict"], &node["sound"]), (&"partly-seen".into(), &false.into()), "{sources}");
        assert!(node["notChecked"].to_string().contains(missed), "{node:#}");
        assert!(!rig.shell(&format!("kraftlog check {sources}")).stdout.contains("sound"));
    }
}

#[test]
fn a_broker_by_itself_says_what_it_took_on_trust() {
    let node = first_node(&Rig::of("disks/healthy"), "b12.properties");
    let missed = node["notChecked"].to_string();
    assert_eq!(node["verdict"], "partly-seen");
    assert!(missed.contains("other brokers") && missed.contains("controllers' metadata"), "{missed}");
}

#[test]
fn a_copy_without_its_partitions_is_not_sound() {
    let rig = Rig::of("disks/healthy");
    rig.shell("rm -r b12/[a-z]*-[0-9] b12/__[ct][or]*").exits(0);
    assert_eq!(first_node(&rig, "b12.properties")["verdict"], "partly-seen");
}

#[test]
fn a_broker_is_not_sound_beside_a_controller_that_refuses() {
    let rig = Rig::of("disks/healthy");
    rig.write("c1/__cluster_metadata-0/quorum-state", "");
    assert_eq!(rig.verdicts(), ["refuses", "others-have-errors", "others-have-errors"]);
}

#[test]
fn a_broker_is_not_sound_while_its_controller_is_in_doubt() {
    for (line, verdict) in [("metric.reporters=com.example.A", "partly-seen"), ("request.timeout.ms=1", "at-risk")] {
        let rig = Rig::of("disks/healthy");
        rig.shell(&format!("echo {line} >> c1.properties")).exits(0);
        assert_eq!(rig.verdicts(), [verdict, "partly-seen", "partly-seen"]);
    }
}

#[test]
fn status_and_stats_add_up_the_snapshots() {
    let rig = Rig::new();
    let files = rig.file("").read_dir().unwrap().map(Result::unwrap);
    let snapshots = files.filter(|file| file.path().extension().is_some_and(|it| it == "checkpoint"));
    let bytes: u64 = snapshots.map(|file| file.metadata().unwrap().len()).sum();
    assert_eq!(rig.run("status -o json").json()["snapshotBytes"], bytes);
    assert_eq!(rig.run("stats -o jsonl").column("snapshotBytes")[0], bytes);
}
