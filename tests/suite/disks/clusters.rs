//! `replicas` on clusters that real Kafka wrote. Each has a list of the writes that Kafka acknowledged.

use std::fs;

use serde_json::json;

use super::{Place, pick};
use crate::support::{assert_matches_schema, fixture};

/// The offset and value of each acknowledged write to a partition, oldest first.
fn acknowledged(place: &Place, cluster: &str, topic: &str, partition: i64) -> Vec<(i64, String)> {
    let list = fs::read_to_string(place.path(cluster).join("acked.txt")).unwrap();
    let writes = list.lines().filter_map(|line| line.strip_prefix(&format!("{topic} {partition} "))?.split_once(' '));
    writes.map(|(offset, value)| (offset.parse().unwrap(), value.to_owned())).collect()
}

#[test]
fn the_best_replica_ends_after_the_last_acknowledged_write() {
    for cluster in ["healthy", "stale", "deleted"] {
        let place = Place::with_cluster(cluster);
        let rows = place.run(&format!("replicas {cluster} -o json")).exits(0).json();
        assert_matches_schema("replicas", &rows);
        let mut compared = 0;
        for row in rows.as_array().unwrap().iter().filter(|row| row["best"] == true) {
            let topic = row["topic"].as_str().unwrap();
            let writes = acknowledged(&place, cluster, topic, row["partition"].as_i64().unwrap());
            let Some((last, _)) = writes.last() else { continue };
            // There a transaction was the last write, and its marker takes an offset.
            if topic == "payments" && cluster != "stale" {
                assert!(row["logEndOffset"].as_i64().unwrap() > last + 1, "{row}");
            } else {
                assert_eq!(row["logEndOffset"], last + 1, "{row}");
            }
            compared += 1;
        }
        assert!(compared >= 9, "{cluster}: {compared}");
    }
}

#[test]
fn an_unclean_election_shows_with_and_without_metadata() {
    let place = Place::with_cluster("unclean");
    let expected = json!([
        [0, 11, 210, false, 100, 30],
        [0, 12, 150, false, 100, 30],
        [0, 13, 130, true, null, 0],
        [1, 11, 210, true, null, 0],
        [1, 12, 150, false, null, 60],
        [1, 13, 100, false, null, 110],
        [2, 11, 100, true, null, 0],
        [2, 12, 100, false, null, 0],
        [2, 13, 100, false, null, 0],
    ]);
    let keys = ["partition", "brokerId", "logEndOffset", "best", "divergesAt", "lostIfElected"];
    let rows = place.replicas("unclean --topic ledger --no-metadata");
    assert_eq!(pick(&rows, &keys), expected);
    // Of equal logs, that of the replica which Kafka may elect is best.
    let rows = place.replicas("unclean --topic ledger");
    assert_eq!(pick(&rows[..6], &keys).as_array().unwrap()[..], expected.as_array().unwrap()[..6]);
    assert_eq!(
        pick(&rows[6..], &["metadata", "best"]),
        json!([["out-of-sync", false], ["out-of-sync", false], ["eligible", true]])
    );

    place.run("replicas unclean").exits(1).says("ledger-0: broker 11 holds messages at offsets 100 to 209");
    place.run("replicas unclean --partition ledger-1").exits(0);
    let elected = place.replicas("unclean --partition ledger-1 --if-elected 12");
    assert_eq!(pick(&elected, &["divergesAt", "comparedWith"]), json!([[150, 12], [null, 12], [null, 12]]));
}

#[test]
fn salvage_saves_the_acknowledged_writes_that_the_election_lost() {
    let place = Place::with_cluster("unclean");
    let lost: Vec<_> = acknowledged(&place, "unclean", "ledger", 0)[100..210].to_vec();
    for (source, into) in
        [("unclean".into(), "saved"), (fixture("disks/unclean.tar.gz").display().to_string(), "again")]
    {
        place.run(&format!("replicas {source} --salvage {into}")).exits(0).says("saved offsets 100 to 209");
        for (broker, count) in [(11, 110), (12, 50)] {
            let segment = format!("{into}/broker-{broker}/ledger-0/00000000000000000100.log");
            let dump = place.run(&format!("dump-log --print-data-log --files {segment}")).exits(0).stdout;
            let message = |line: &str| {
                let offset = line.strip_prefix("| offset: ")?.split(' ').next()?.parse().ok()?;
                Some((offset, line.split_once("payload: ")?.1.to_owned()))
            };
            assert_eq!(dump.lines().filter_map(message).collect::<Vec<(i64, String)>>(), lost[..count]);
        }
        assert_eq!(place.path(into).read_dir().unwrap().count(), 2);
    }
    place.run("replicas unclean --salvage saved").exits(2).says("is never overwritten");
    place.run("replicas unclean --salvage unclean/b12/saved").exits(2).says("Kafka does not start");
    place.run("replicas unclean --topic orders --salvage none").exits(0).says("nothing was saved");
    assert!(!place.path("unclean/b12/saved").exists() && !place.path("none").exists());
}

#[test]
fn folders_are_held_against_old_and_new_metadata() {
    let place = Place::with_cluster("deleted");
    let rows = place.replicas("deleted --trouble");
    assert_eq!(rows.len(), 10);
    assert!(rows.iter().all(|row| row["folder"] == "delete" && row["metadata"] == "no-such-topic"));

    let place = Place::with_cluster("stale");
    let output = place.run("replicas stale --node backup -o jsonl").says("the metadata is older than the disks");
    for standing in ["no-such-topic", "no-such-partition", "leader"] {
        assert!(output.column("metadata").contains(&json!(standing)), "{standing}");
    }
}

#[test]
fn a_disk_that_was_not_given_is_told_from_a_folder_that_is_gone() {
    let place = Place::with_cluster("stale");
    let led_by_11 = place.replicas("stale --node backup --topic orders --broker 11");
    let name = led_by_11.iter().find(|row| row["metadata"] == "leader").unwrap()["folderName"].as_str().unwrap();
    let line = |brokers: &str| format!("replicas stale/backup {brokers} --node backup --partition {name} -o jsonl");
    let alone = place.run(&line("stale/b12")).exits(0).says("disks of broker 11 that were not given");
    assert_eq!(pick(&alone.rows(), &["divergesAt", "comparedWith"]), json!([[null, 12]]));

    for disk in ["b11a", "b11b"] {
        let _ = fs::remove_dir_all(place.path("stale").join(disk).join(name));
    }
    let both = place.run(&line("stale/b12 stale/b11.properties")).exits(1).says("has no folder for the partition");
    assert_eq!(pick(&both.rows(), &["divergesAt", "comparedWith"]), json!([[0, 11]]));
}

#[test]
fn it_needs_a_broker_but_no_metadata() {
    let place = Place::with_cluster("healthy");
    place.run("replicas healthy/c1").exits(2).says("holds no broker's disk");
    let rows = place.run("replicas healthy/b11b -o jsonl").exits(0).says("there is no metadata").rows();
    assert!(rows.len() == 7 && rows.iter().all(|row| row["metadata"] == "no-metadata" && row["brokerId"] == 11));
}
