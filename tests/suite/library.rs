//! The public API, on the incident whose answers are known.

use std::ops::ControlFlow::{Break, Continue};

use kraftlog::MetadataLog;

fn incident() -> MetadataLog {
    MetadataLog::open("fixtures/incident/node-1").unwrap()
}

#[test]
fn a_state_has_the_brokers_and_partitions_of_its_offset() {
    let log = incident();
    assert_eq!((log.node_id(), log.cluster_id()), (Some(1), Some("VLckP-K4QtGPrANdyhfA9g")));
    let state = log.state_at(285).unwrap();
    let fenced: Vec<_> = state.brokers().filter(|broker| broker.is_fenced()).map(|it| (it.id(), it.epoch())).collect();
    assert_eq!(fenced, [(13, 38)]);
    let partition = state.partition("payments", 2).unwrap();
    assert_eq!((partition.leader(), partition.replicas(), partition.isr()), (Some(14), &[13, 14][..], &[14][..]));
    assert_eq!(state.topic_config("payments", "min.insync.replicas"), Some("2"));
    assert_eq!((state.problems().count(), log.latest_state().unwrap().offset()), (0, 533));
}

#[test]
fn changes_come_in_order_within_their_range() {
    let mut seen = Vec::new();
    let visit = |change: kraftlog::Change<'_>| {
        seen.push((change.offset(), change.kind(), change.event(), change.broker().map(|broker| broker.id())));
        assert!(change.to_json().contains(&format!("\"timestamp\":{}", change.timestamp())));
        Continue(())
    };
    assert_eq!(incident().changes(284..286, visit).unwrap().offset(), 285);
    assert_eq!(seen, [(284, "partition", "elected", None), (285, "broker", "fenced", Some(13))]);

    assert_eq!(incident().changes(..9999, |_| Continue(())).unwrap().offset(), 533);

    let mut visits = 0;
    let stop = |_: kraftlog::Change<'_>| {
        visits += 1;
        Break(())
    };
    assert!(incident().changes(.., stop).unwrap().offset() < 533 && visits == 1);
}

#[test]
fn errors_name_the_cause_and_a_next_step() {
    let error = incident().state_at(534).unwrap_err();
    assert!(error.to_string().contains("offsets 0 to 533") && error.hint().contains("that range"));
    assert!(MetadataLog::open("no/such/place").unwrap_err().to_string().contains("does not exist"));
}

#[test]
fn debug_output_holds_no_content_of_the_log() {
    let log = incident();
    assert_eq!(
        format!("{log:?}"),
        r#"MetadataLog { path: "fixtures/incident/node-1", node_id: Some(1), cluster_id: Some("VLckP-K4QtGPrANdyhfA9g"), .. }"#
    );
    let state = format!("{:?}", log.latest_state().unwrap());
    assert!(state.starts_with("State { offset: 533, ") && state.len() < 80, "{state}");
}
