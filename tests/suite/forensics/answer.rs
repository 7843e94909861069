//! The answer that leads `timeline` and both forms of `report`. Times are from `fixtures/incident`'s records.

use crate::forensics::story::Set::*;
use crate::forensics::story::*;
use crate::forensics::{assert_has, markdown, section};
use crate::support::log::{topic, topic_config};
use crate::support::{Output, Scratch, command, kraftlog};

const INCIDENT: &str = "fixtures/incident/node-1";
const WHY: &str = "Why the cluster could not ride it out";

#[test]
fn it_begins_with_four_sentences() {
    let wanted = [
        "- 3 topics had partitions offline, the worst hit for 39.3 s.",
        "- The main cause: outages overlapped, so a broker went down while another replica's broker was still away.",
        "- Messages may be lost in audit.log-v2-0, solo-0 and payments-2. Someone deleted topic scratch.",
        "- At the end of the log, no partition is in trouble.",
    ];
    assert_eq!(section(INCIDENT, "In short").trim().lines().collect::<Vec<_>>(), wanted);
    assert_has(&section("fixtures/disks/unclean.tar.gz", "In short"), "- Messages were lost in ledger-0.\n");
}

#[test]
fn more_replicas_are_advised_for_the_topics_that_still_have_one() {
    let mut story = Story::new(&[&[1]]);
    story.then(60, &[vec![change(0, &[Leader(NONE)])], [1, 2, 3, 4, 5, 6].map(fence).into()].concat());
    assert_has(&section(&story.node.to_string(), WHY), "every broker was down at once");
    assert_has(&markdown(&story.node.to_string()), "Give t three replicas");
    story.then(60, &[unfence(1), change(0, &[Leader(1), Replicas(&[1, 3, 5])])]);
    assert!(!markdown(&story.node.to_string()).contains("Give t three replicas"));
}

#[test]
fn it_says_what_was_unavailable_by_topic() {
    let text = section(INCIDENT, "What was unavailable");
    assert_has(
        &text,
        "payments and solo: 2 partitions were offline (no reads or writes) for 39.3 s, from 2026-12-25 05:47:13.",
    );
    assert_has(&text, "audit.log-v2: 1 partition was offline (no reads or writes) for 14.4 s");
    // 13.4 s, 4.6 s and 56.5 s, in which the partitions' spans overlap.
    assert_has(&text, "payments: up to 3 partitions refused writes with acks=all for 1 min 15 s in all, in 3 periods");
}

#[test]
fn it_names_each_cause_with_its_share() {
    let text = section(INCIDENT, WHY);
    let course = section(INCIDENT, "What happened");
    assert_has(&course, "broker 14 appears to have crashed, and was away for 39.3 s (incident 10)");
    assert_has(&text, "solo: there is only one replica (a replication factor of 1)");
    assert_has(&text, "This explains 1 of the 3 times that a partition went offline.");
    assert_has(&text, "payments: min.insync.replicas asks for every replica");
    assert_has(&section(INCIDENT, "What would prevent it"), "Give solo three replicas");
}

#[test]
fn it_tells_the_ways_to_lose_two_replicas_apart() {
    let cause = |second: i32, first_loss: Vec<Vec<u8>>, second_loss: Vec<Vec<u8>>| {
        let mut story = Story::new(&[&[1, second]]);
        story.then(60, &first_loss);
        story.then(600, &second_loss);
        section(&story.node.to_string(), WHY)
    };
    let (shrink, offline) = (change(0, &[Isr(&[1])]), change(0, &[Leader(NONE)]));
    let crash = || vec![offline.clone(), fence(1)];
    assert_has(&cause(2, vec![shrink.clone(), fence(2)], crash()), "all in one rack");
    assert_has(&cause(3, vec![shrink.clone(), fence(3)], crash()), "outages overlapped");
    assert_has(&cause(3, vec![shrink.clone()], crash()), "already out of sync");
    assert_has(&cause(3, vec![shrink.clone(), fence(3)], vec![shut_down(1), offline.clone()]), "restarts overlapped");
    assert_has(&section("fixtures/elr/node-1", WHY), "every broker was down at once");
}

#[test]
fn a_later_stop_of_the_whole_cluster_does_not_hide_an_earlier_cause() {
    for (seconds, cause) in [(1, "every broker was down at once"), (7, "only one replica")] {
        let mut story = Story::new(&[&[1]]);
        story.then(60, &[change(0, &[Leader(NONE)]), fence(1)]);
        story.then(seconds, &[2, 3, 4, 5, 6].map(fence));
        assert_has(&section(&story.node.to_string(), WHY), cause);
    }
}

#[test]
fn it_says_what_is_still_wrong_and_what_mends_it() {
    assert_has(
        &section(INCIDENT, "What is still wrong"),
        "kafka-cluster.sh unregister --bootstrap-server HOST:PORT --id 16",
    );
    let disk = section("fixtures/elr/node-1", "What is still wrong");
    assert_has(&disk, "Broker 12 runs without the disk that held its copy of ledger-0, spread-1 and spread-3");
    let mut story = Story::new(&[&[1, 3]]);
    story.then(60, &[change(0, &[Isr(&[1])]), fence(3)]);
    story.then(60, &[change(0, &[Leader(NONE)]), fence(1)]);
    let text = section(&story.node.to_string(), "What is still wrong");
    assert_has(&text, "Start broker 1 with the disks that it had. Kafka then brings back t-0.");
    assert_has(&text, &format!("kraftlog why t-0 {}", story.node));
}

#[test]
fn a_failed_disk_is_not_to_be_replaced_while_a_partition_on_it_is_offline() {
    let node = Scratch::of("elr/node-1");
    assert_has(&section(&node.to_string(), "What is still wrong"), "Repair or replace the disk");
    let row = r#"{"type":"PartitionChange","data":{"topic":"spread","partitionId":1,"leader":-1,"isr":[12]}}"#;
    let input = node.folder.path().join("row.jsonl");
    std::fs::write(&input, row).unwrap();
    let mut produce = command();
    produce.args(["produce", &node.to_string(), "--apply", "--unchecked", "--risk-fork"]);
    Output::of(produce.stdin(std::fs::File::open(input).unwrap())).exits(0);
    let text = section(&node.to_string(), "What is still wrong");
    assert_has(&text, "Do not wipe or replace it yet: it may hold the only complete copy of spread-1.");
    kraftlog(&format!("why spread-1 {node}")).exits(0).prints("If that disk cannot be repaired, elect broker 13");
}

#[test]
fn a_period_counts_only_what_lies_in_it() {
    // Offsets 360 and 381 were written at 05:47:21.312 and 05:47:31.316. The unclean election came at 27.579.
    let period = format!("{INCIDENT} --from 360 --to 381");
    let text = section(&period, "What was unavailable");
    assert_has(&text, "payments and solo: 2 partitions were offline (no reads or writes) for at least 10.0 s");
    assert_has(&text, "audit.log-v2: 1 partition was offline (no reads or writes) for at least 6.3 s");
    assert!(!text.contains("orders"), "{text}");
    let losses = section(&period, "Were messages lost?");
    assert!(losses.contains("audit.log-v2-0") && !losses.contains("solo-0") && !losses.contains("scratch"), "{losses}");
    assert_has(&section(&format!("{INCIDENT} --from 440"), "What was unavailable"), "Nothing, as far as the log shows");
}

#[test]
fn the_ending_picks_the_form_and_all_lead_with_the_same() {
    let sentence = "solo: there is only one replica";
    let folder = tempfile::tempdir().unwrap();
    for (name, start) in
        [("a.md", "# Post-mortem"), ("b.MD", "# Post-mortem"), ("c.txt", "<!DOCTYPE"), ("md", "<!DOCTYPE")]
    {
        let file = folder.path().join(name);
        kraftlog(&format!("report {INCIDENT} --into {}", file.display())).exits(0);
        let text = std::fs::read_to_string(file).unwrap();
        assert!(text.starts_with(start) && text.contains(sentence), "{name}");
    }
    kraftlog(&format!("timeline {INCIDENT}")).exits(0).prints(sentence);
    let of_orders =
        kraftlog(&format!("timeline {INCIDENT} --topic orders")).exits(0).prints("orders: 4 partitions refused");
    assert!(!of_orders.stdout.contains("solo"));
}

#[test]
fn a_timeline_fits_80_columns_but_for_its_commands() {
    let screen = Output::of(command().args(["timeline", INCIDENT]).env("COLUMNS", "80")).exits(0).stdout;
    let wide: Vec<&str> = screen.lines().filter(|line| line.chars().count() > 80).collect();
    assert_eq!(wide, [""; 0]);
    let lone_unit = regex_lite::Regex::new(r"[0-9]\n +(ms|s|min|h)\b").unwrap();
    assert_eq!(lone_unit.find(&screen).map(|found| found.as_str()), None);
}

#[test]
fn names_stay_text_in_markdown() {
    let mut story = Story::new(&[&[1]]);
    story.then(60, &[topic("<b>|`x`[a](http://b)\n#", 9), topic_config("t", "ssl.key.password", "hunter2")]);
    story.then(1, &[crate::support::log::record(9, &[&[9; 16]])]);
    let text = markdown(&story.node.to_string());
    assert_has(&text, r"Topic `` <b>|`x`[a](http://b)\n# `` was deleted");
    assert_has(&text, r"topic `` <b>\|`x`[a](http://b)\n# `` deleted");
    assert!(!text.contains("hunter2"));
}

#[test]
fn it_says_when_most_of_the_history_is_gone() {
    // This node holds offsets 301 to 468.
    kraftlog("timeline fixtures/incident/node-15")
        .exits(0)
        .prints("Most of the history is gone")
        .prints("the first 301 records");
    assert!(!markdown(INCIDENT).contains("history is gone"));
}
