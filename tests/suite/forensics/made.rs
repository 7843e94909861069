//! Incidents that no fixture has.

use crate::forensics::story::Set::*;
use crate::forensics::story::*;
use crate::support::log::{Made, NOON, batch, no_op, partition, topic_config};
use crate::support::{assert_matches_schema, kraftlog};

fn restart(story: &mut Story, after_seconds: i64, broker: i32, incarnation: u8) {
    story.then(after_seconds, &[fence(broker)]);
    story.then(20, &[register(broker, incarnation), unfence(broker)]);
}

#[test]
fn restarts_in_turn_are_a_rolling_restart_unless_far_apart() {
    for (gap_seconds, wanted) in [(60, &["rolling-restart [5,6,7]"][..]), (3600, &[])] {
        let mut story = Story::new(&[&[6]]);
        [1, 3, 5].into_iter().for_each(|broker| restart(&mut story, gap_seconds, broker, 2));
        assert_eq!(story.incidents("type .members"), [wanted, &["broker-outage []"; 3]].concat());
    }
}

#[test]
fn lag_soon_after_its_brokers_restart_is_part_of_the_rolling_restart() {
    for (lagging, seconds, wanted) in [(5, 60, "[5,6,7,8]"), (5, 3600, "[5,6,7]"), (3, 60, "[5,6,7]")] {
        let mut story = Story::new(&[&[6, lagging]]);
        [1, 3, 5].into_iter().for_each(|broker| restart(&mut story, 60, broker, 2));
        story.then(seconds, &[change(0, &[Isr(&[6])])]);
        assert_eq!(story.incidents("type .members")[0], format!("rolling-restart {wanted}"));
    }
}

#[test]
fn a_broker_that_keeps_pausing_is_flapping() {
    let mut story = Story::new(&[&[6]]);
    for _ in 0..3 {
        story.then(30, &[fence(2)]);
        story.then(5, &[unfence(2)]);
    }
    assert_eq!(story.incidents("summary")[0], "inferred: broker 2 flapping, 3 outages in 1 min 15 s");
    assert_eq!(story.table("broker-outage", "type durationMs"), ["pause 5000"; 3]);
}

#[test]
fn a_follower_that_keeps_falling_behind_is_a_flapping_isr() {
    let mut story = Story::new(&[&[1, 3]]);
    for _ in 0..3 {
        story.then(30, &[change(0, &[Isr(&[1])])]);
        story.then(5, &[change(0, &[Isr(&[1, 3])])]);
    }
    assert_eq!(
        story.incidents("type .nodes"),
        ["flapping-isr [3]", "isr-shrink [3]", "isr-shrink [3]", "isr-shrink [3]"]
    );
    assert!(story.table("broker-outage", "offset").is_empty());
}

#[test]
fn a_rack_is_lost_only_if_all_its_brokers_go_together() {
    for (second, seconds, is_lost) in [(4, 3, true), (5, 3, false), (4, 3600, false)] {
        let mut story = Story::new(&[&[6]]);
        story.then(60, &[fence(3)]);
        story.then(seconds, &[fence(second)]);
        assert_eq!(story.incidents("summary")[0] == "inferred: rack b lost (brokers 3, 4)", is_lost);
    }
}

#[test]
fn quick_failovers_are_a_storm_and_a_clock_may_step_back() {
    let mut story = Story::new(&[&[6]]);
    for (epochs, seconds, leader) in [(1, 4, 101), (5, 9, 101), (1, -2, 100)] {
        story.epoch += epochs;
        story.elect(seconds, leader);
    }
    assert_eq!(
        story.incidents("summary"),
        [
            "inferred: election storm, 3 failovers in 7.0 s",
            "controller 101 took over from 100 in epoch 2 after 4.0 s of silence",
            "controller 101 re-elected in epoch 7 after 9.0 s of silence",
            "controller 100 took over from 101 in epoch 8",
        ]
    );
    kraftlog(&format!("timeline {} --incident 6", story.node)).exits(0).prints("4 elections in between left no record");
    kraftlog(&format!("timeline {} --incident 7", story.node)).exits(0).prints("clocks differ");
}

#[test]
fn a_fence_takes_over_recent_lag_but_not_old() {
    for (seconds, wanted) in [(8, &["broker-outage 2"][..]), (600, &["isr-shrink 1", "broker-outage 1"])] {
        let mut story = Story::new(&[&[1, 3], &[3, 1]]);
        story.then(60, &[change(0, &[Isr(&[1])])]);
        story.then(seconds, &[change(1, &[Isr(&[1]), Leader(1)]), fence(3)]);
        assert_eq!(story.incidents("type .effects/outOfSync"), wanted);
    }
}

#[test]
fn two_fences_in_one_batch_each_get_their_own_effects() {
    let mut story = Story::new(&[&[1], &[3, 5]]);
    story.then(60, &[change(0, &[Leader(NONE)]), change(1, &[Isr(&[5]), Leader(5)]), fence(3), fence(1)]);
    assert_eq!(
        story.incidents(".nodes .effects"),
        [r#"[3] {"leadersMoved":1,"outOfSync":1}"#, r#"[1] {"offline":1,"underMinIsr":1}"#]
    );
}

#[test]
fn a_registration_over_a_live_broker_starts_an_outage_and_a_first_one_does_not() {
    let mut story = Story::new(&[&[6]]);
    story.then(60, &[register(7, 1)]);
    let replaced = story.then(1, &[register(1, 2)]);
    let back = story.then(3, &[unfence(1)]);
    assert_eq!(
        story.table("broker-outage", "brokerId type offset endOffset"),
        [format!("1 restart {replaced} {back}")]
    );
}

#[test]
fn unregistering_a_live_broker_answers_for_its_partitions() {
    let mut story = Story::new(&[&[1]]);
    story.then(60, &[change(0, &[Leader(NONE)]), unregister(1)]);
    assert_eq!(story.incidents("summary"), ["broker 1 unregistered: 1 partition offline (to the end)"]);
    kraftlog(&format!("why t-0 {}", story.node)).exits(0).prints("broker 1 (not registered) must return");
}

#[test]
fn the_minimum_in_force_decides_and_a_deletion_ends_spans() {
    let mut story = Story::new(&[&[1, 3]]);
    story.then(60, &[change(0, &[Isr(&[1])]), fence(3)]);
    let raised = story.then(1, &[topic_config("t", "min.insync.replicas", "3")]);
    let lowered = story.then(1, &[topic_config("t", "min.insync.replicas", "1")]);
    let again = story.then(1, &[topic_config("t", "min.insync.replicas", "2")]);
    let deleted = story.then(1, &[delete_topic()]);
    // Kafka caps the minimum at the number of replicas.
    assert_eq!(
        story.table("under-min-isr", "offset endOffset .minIsr .endedBy"),
        [format!("{raised} {lowered} 2 min-isr-changed"), format!("{again} {deleted} 2 deleted")]
    );
}

#[test]
fn reassignments_can_be_replaced_instant_or_still_running() {
    let mut story = Story::new(&[&[1], &[1, 2]]);
    story.then(60, &[change(0, &[Replicas(&[2, 1]), Removing(&[1]), Adding(&[2])])]);
    story.then(1, &[change(0, &[Replicas(&[3, 1, 2]), Removing(&[1, 2]), Adding(&[3])])]);
    story.then(1, &[change(1, &[Replicas(&[2, 1])])]);
    assert_eq!(
        story.table("reassignment", "name type .from .to durationMs"),
        ["t-0 replaced [1] [2] 1000", "t-0 running [1] [3] -", "t-1 completed [1,2] [2,1] 0"]
    );
}

#[test]
fn without_an_elr_the_last_in_sync_must_return() {
    let mut story = Story::new(&[&[1, 3]]);
    story.then(0, &[topic_config("t", "unclean.leader.election.enable", "true")]);
    let left = story.then(60, &[change(0, &[Isr(&[1])]), fence(3)]);
    let offline = story.then(40, &[change(0, &[Leader(NONE)]), fence(1)]);
    let advice = kraftlog(&format!("why t-0 {}", story.node)).exits(0);
    advice.prints("For a clean election, broker 1 (fenced").prints("elect broker 3 (fenced");
    story.then(25, &[unfence(3), change(0, &[Isr(&[3]), Leader(3)])]);
    assert_eq!(
        story.table("election", "type .leftIsrOffset .ledUntilOffset .outOfIsrMs .atRiskMs"),
        [format!("unclean {left} {offline} 65000 40000")]
    );
    kraftlog(&format!("why t-0 {}", story.node)).exits(0).prints("which is set and works from Kafka 3.9 on");
}

#[test]
fn a_long_history_is_cut_to_the_gravest_on_screen_and_on_the_page() {
    let mut story = Story::new(&[&[1]]);
    story.then(60, &[change(0, &[Leader(NONE)]), fence(1)]);
    story.then(60, &[unfence(1), change(0, &[Leader(1)])]);
    for round in 0..1500 {
        let value = format!("{round}{}", "&".repeat(700));
        story.then(3600, &[topic_config("t", "note", &value)]);
    }
    let screen = kraftlog(&format!("timeline {}", story.node)).exits(0).prints("broker 1 lost for 1 min 0 s");
    let table = screen.says("1,464 milder or older incidents left out").stdout;
    assert_eq!(table.lines().skip_while(|line| !line.contains("SEVERITY")).count(), 41);
    let page = story.node.0.path().join("page.html");
    kraftlog(&format!("report {} --into {}", story.node, page.display())).exits(0);
    let page = std::fs::read_to_string(page).unwrap();
    assert!(page.len() < 5_000_000, "{}", page.len());
    assert!(page.contains("t-0 offline for 1 min 0 s"));
}

/// The records follow none of the controller's rules, as in a log that was edited or badly damaged.
#[test]
fn spans_agree_with_history_on_any_log() {
    for seed in 0..6 {
        let (mut random, mut story) = (fastrand::Rng::with_seed(seed), Story::new(&[&[1, 2, 3], &[3, 4]]));
        for _ in 0..150 {
            let (broker, index, some) =
                (random.i32(1..5), random.i32(0..2), random.choose_multiple(1..5, seed as usize % 3 + 1));
            let record = match random.u8(..12) {
                0 => fence(broker),
                1 => unfence(broker),
                2 => register(broker, random.u8(..3)),
                3 => topic_config("t", "min.insync.replicas", &broker.to_string()),
                4 => change(index, &[Leader(NONE)]),
                5 => change(index, &[Leader(broker)]),
                6 => change(index, &[Isr(&some), Leader(broker)]),
                7 => change(index, &[Isr(&some[1..])]),
                8 => change(index, &[Replicas(&some), Adding(&some[1..])]),
                9 => change(index, &[Removing(&[]), Adding(&[])]),
                10 => partition(TOPIC, index, &some),
                _ => no_op(),
            };
            story.then(random.i64(-5..40), &[record]);
        }
        let (mut wanted, mut since) = (Vec::new(), [None; 2]);
        for row in kraftlog(&format!("history partitions {} -o jsonl", story.node)).exits(0).rows() {
            let (index, offset) = (row["partition"].as_u64().unwrap() as usize, row["offset"].as_i64().unwrap());
            match row["leader"] == NONE {
                true => _ = since[index].get_or_insert(offset),
                false => wanted.extend(since[index].take().map(|start| (start, offset.to_string()))),
            }
        }
        wanted.extend(since.into_iter().flatten().map(|start| (start, "-".into())));
        wanted.sort();
        let wanted: Vec<String> = wanted.iter().map(|(start, end)| format!("{start} {end}")).collect();
        assert_eq!(story.table("partition-offline", "offset endOffset"), wanted, "seed {seed}");
        assert_matches_schema(
            "timeline",
            &kraftlog(&format!("timeline {} --topic t -o json", story.node)).exits(0).json(),
        );
        assert_matches_schema("why", &kraftlog(&format!("why t-0 {} -o json", story.node)).exits(0).json());
        kraftlog(&format!("report {0} --into {0}/page.html", story.node)).exits(0);
    }
}

#[test]
fn a_lost_beginning_is_named() {
    let node = Made::empty();
    node.append(40, &batch(40, 1, NOON, &[no_op()]));
    kraftlog(&format!("timeline {node}")).exits(1).prints("what happened at offsets 0 to 39 is unknown");
    kraftlog(&format!("why t-0 {node}")).exits(2).says("which has lost offsets 0 to 39");
}
