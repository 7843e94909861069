//! Accounts that would be false if the log were read naively.

use crate::forensics::story::Set::*;
use crate::forensics::story::*;
use crate::forensics::{assert_has, section, table};
use crate::support::log::{no_op, topic_config};
use crate::support::{Scratch, fixture, kraftlog};

#[test]
fn a_leader_that_returns_with_other_disks_has_lost_everything() {
    // The registrations that follow the crash, and whether the last of them leaves it without its data.
    for (returns, is_empty) in
        [(&[&[8u8][..]][..], false), (&[&[9]], true), (&[&[8, 9]], false), (&[&[9], &[8]], false)]
    {
        let mut story = Story::new(&[&[2]]);
        story.then(0, &[register_with_disks(2, 1, &[8]), unfence(2)]);
        story.then(60, &[change(0, &[Leader(NONE)]), fence(2)]);
        for (incarnation, disks) in (2..).zip(returns) {
            story.then(10, &[register_with_disks(2, incarnation, disks)]);
        }
        let advice = kraftlog(&format!("why t-0 {}", story.node)).exits(0).stdout;
        assert_eq!(advice.contains("Take care: broker 2 has registered without the disk"), is_empty, "{advice}");
        story.then(1, &[unfence(2), change(0, &[Leader(2)])]);
        assert_eq!(story.table("election", ".lostDisk"), [if is_empty { "true" } else { "-" }], "{returns:?}");
        for command in ["why t-0", "timeline"] {
            let text = kraftlog(&format!("{command} {}", story.node)).exits(0).stdout;
            assert_eq!(text.contains("every earlier message is lost"), is_empty, "{text}");
        }
    }
}

#[test]
fn a_new_disk_is_noticed_though_the_replica_was_assigned_to_it_before_the_registration() {
    // Version 1 of a PartitionChange of t-0, with only its directories.
    let assign = |disk: u8| [&[1u8, 5, 1, 0, 0, 0, 0][..], &[TOPIC; 16], &[1, 8, 17, 2], &[disk; 16]].concat();
    let mut story = Story::new(&[&[2]]);
    story.then(0, &[register_with_disks(2, 1, &[8]), unfence(2), assign(8)]);
    story.then(60, &[assign(9), change(0, &[Leader(NONE)])]);
    story.then(5, &[register_with_disks(2, 2, &[9])]);
    story.then(1, &[unfence(2), change(0, &[Leader(2)])]);
    assert_eq!(story.table("election", ".lostDisk"), ["true"]);
}

#[test]
fn a_leader_that_was_never_fenced_and_returns_with_a_new_disk_has_lost_everything() {
    // As Kafka 3.7 wrote it, after the controller had restarted while the broker was away.
    for (disk, is_empty) in [(8, false), (9, true)] {
        let mut story = Story::new(&[&[2], &[1, 2]]);
        story.then(0, &[register_with_disks(2, 1, &[8]), unfence(2)]);
        story.then(60, &[register_with_disks(2, 2, &[disk])]);
        story.then(1, &[unfence(2)]);
        for (command, is_lost) in [("why t-0", is_empty), ("timeline", is_empty), ("why t-1", false)] {
            let text = kraftlog(&format!("{command} {}", story.node)).exits(0).stdout;
            assert_eq!(text.contains("every earlier message is lost"), is_lost, "{text}");
        }
        let events = kraftlog(&format!("timeline --all --topic t {}", story.node)).exits(0).stdout;
        assert_eq!(events.contains("t-0: 2 stayed the leader"), is_empty, "{events}");
    }
}

#[test]
fn advice_on_unclean_elections_follows_the_release() {
    let advice = |fixture: &str| {
        let node = Scratch::of(fixture);
        let row = r#"{"type":"Config","data":{"topic":"orders","name":"unclean.leader.election.enable","value":true}}"#;
        let input = node.folder.path().join("row.jsonl");
        std::fs::write(&input, row).unwrap();
        let mut produce = crate::support::command();
        produce
            .args(["produce", &node.to_string(), "--apply", "--risk-fork"])
            .stdin(std::fs::File::open(input).unwrap());
        crate::support::Output::of(&mut produce).exits(0);
        kraftlog(&format!("why orders-0 {node}")).exits(0)
    };
    advice("kafka-3.6/node-1").prints("do not wait for it: only Kafka 3.9 and later heeds it");
    advice("kafka-3.9/node-1").prints("is on, so Kafka elects the first active replica by itself");
    // These brokers do not say what they support.
    let mut story = Story::new(&[&[1, 3]]);
    story.then(0, &[topic_config("t", "unclean.leader.election.enable", "true")]);
    story.then(60, &[change(0, &[Isr(&[1]), Leader(NONE)]), fence(1)]);
    kraftlog(&format!("why t-0 {}", story.node)).exits(0).prints("The log leaves open which this cluster runs");
}

#[test]
fn the_settings_of_server_properties_apply_in_every_command() {
    let mut story = Story::new(&[&[1, 3], &[1, 3]]);
    story.then(0, &[metadata_version(21)]);
    story.then(60, &[change(0, &[Isr(&[1])]), change(1, &[Isr(&[1]), Leader(NONE)])]);
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("server.properties");
    let settings =
        "node.id=1\nprocess.roles=broker,controller\nmin.insync.replicas=2\nunclean.leader.election.enable=true";
    std::fs::write(&config, format!("{settings}\nlog.dirs={}\n", story.node)).unwrap();
    for (source, under) in [(story.node.to_string(), 1), (config.display().to_string(), 2)] {
        assert_eq!(kraftlog(&format!("status {source} -o json")).json()["underMinIsr"], under);
        assert_eq!(table(&format!("timeline {source}"), "under-min-isr", "name").len(), under);
        let advice = kraftlog(&format!("why t-1 {source}")).exits(0).stdout;
        assert_eq!(advice.contains("unclean.leader.election.enable is on"), under == 2, "{advice}");
    }
}

#[test]
fn a_silence_is_an_incident_only_where_no_ops_were_due() {
    // Seconds between NoOps, if there are any, and the length of the pause.
    for (interval, pause, is_silence) in
        [(Some(1), 5820, true), (Some(1), 8, false), (Some(600), 1200, false), (None, 5820, false)]
    {
        let mut story = Story::new(&[&[1]]);
        for seconds in interval.into_iter().cycle().take(3) {
            story.then(seconds, &[no_op()]);
        }
        story.then(pause, &[no_op()]);
        let wanted = if is_silence { &["controller-silence warning 5820000"][..] } else { &[] };
        assert_eq!(story.incidents("type severity durationMs"), wanted, "{interval:?}, {pause}");
    }
}

#[test]
fn what_touches_a_silence_lasted_at_least_so_long() {
    let mut story = Story::new(&[&[1], &[3]]);
    story.idle(3);
    story.then(5820, &[change(0, &[Leader(NONE)]), fence(1)]);
    story.then(0, &[unfence(1), change(0, &[Leader(1)])]);
    story.idle(40);
    story.then(1, &[change(1, &[Leader(NONE)]), fence(3)]);
    story.then(5, &[unfence(3), change(1, &[Leader(3)])]);
    assert_eq!(story.table("partition-offline", "name .atLeast"), ["t-0 true", "t-1 false"]);
    let summaries = story.incidents("summary");
    assert_eq!(summaries[0], "controller 100 wrote nothing for 1 h 37 min");
    assert_has(&summaries[1], "broker 1 lost for an unknown time");
    assert_has(&summaries[2], "broker 3 lost for 5.0 s");
    assert_has(&section(&story.node.to_string(), "What was unavailable"), "No controller was working for 1 h 37 min");
}

#[test]
fn a_leader_that_stays_marked_as_recovering_does_not_keep_its_incident_open() {
    let incidents =
        table(&format!("timeline {}", fixture("incident/node-1").display()), "incident", "offset endOffset");
    assert!(incidents.contains(&"331 435".into()), "{incidents:?}");
}

#[test]
fn a_controlled_shutdown_is_no_part_of_a_lost_rack() {
    let mut story = Story::new(&[&[6]]);
    story.then(60, &[shut_down(3)]);
    story.then(1, &[fence(3)]);
    story.then(3, &[fence(4)]);
    assert_eq!(story.incidents("type"), ["broker-outage"; 2]);
}

#[test]
fn a_partition_that_goes_offline_twice_in_a_pattern_is_not_counted_as_two() {
    let mut story = Story::new(&[&[3, 4]]);
    story.then(60, &[change(0, &[Isr(&[3])])]);
    story.then(600, &[change(0, &[Leader(NONE)]), fence(3)]);
    story.then(5, &[change(0, &[Isr(&[4]), Leader(4)])]);
    story.then(5, &[change(0, &[Leader(NONE)]), fence(4)]);
    let rack = &story.incidents("summary")[1];
    assert_has(rack, "inferred: rack b lost (brokers 3, 4): partitions offline 2 times");
    assert_has(rack, "1 unclean election of a stale replica");
}

#[test]
fn a_registration_answers_for_the_isr_changes_in_its_batch() {
    let mut story = Story::new(&[&[7]]);
    story.then(0, &[change(0, &[Leader(NONE)])]);
    let emptied = story.then(600, &[change(0, &[Isr(&[])]), register(7, 1)]);
    story.then(1, &[unfence(7)]);
    story.then(17, &[fence(7)]);
    let why = kraftlog(&format!("why t-0 {}", story.node)).exits(0);
    let why = why.prints(&format!("- broker 7 registered (metadata offset {})", emptied + 1));
    assert!(!why.stdout.contains("was fenced"), "{}", why.stdout);
    assert!(story.incidents("type offset").contains(&format!("broker-registered {}", emptied + 1)));
}

#[test]
fn a_later_fence_is_no_reason_for_an_earlier_change() {
    let mut story = Story::new(&[&[1, 3]]);
    let lagged = story.then(60, &[change(0, &[Isr(&[1])])]);
    story.then(8, &[fence(3)]);
    kraftlog(&format!("why t-0 {}", story.node)).exits(0).prints("inferred: broker 3 fell behind");
    assert_eq!(story.incidents("type offset"), [format!("broker-outage {lagged}")]);
}

#[test]
fn why_marks_the_changes_that_it_leaves_out() {
    let node = "fixtures/incident/node-1";
    for partition in ["payments-0", "payments-2", "orders-0", "solo-0"] {
        let changes = kraftlog(&format!("history partitions {node} --partition {partition} -o jsonl")).exits(0).rows();
        let answer = kraftlog(&format!("why {partition} {node} -o json")).exits(0).json();
        let links = answer["chain"].as_array().unwrap();
        let told: u64 = links.iter().map(|link| 1 + link["changesLeftOut"].as_u64().unwrap()).sum();
        assert_eq!(told, changes.len() as u64, "{partition}");
    }
    kraftlog(&format!("why payments-0 {node}")).exits(0).prints(" left out)");
}
