//! Times as people type and paste them.

use serde_json::Value;

use crate::support::log::{Made, NOON, batch, topic};
use crate::support::{Output, kraftlog, run};

const HOUR: i64 = 3_600_000;
const INCIDENT: &str = "fixtures/incident/node-1";

/// One topic is created at each of these times, so the number of topics says how far a point reaches.
fn created_at(times: &[i64]) -> Made {
    let node = Made::empty();
    for (offset, time) in times.iter().enumerate() {
        node.append(0, &batch(offset as i64, 1, *time, &[topic(&format!("t{offset}"), offset as u8 + 1)]));
    }
    node
}

fn topics_at(node: &Made, point: &str, zone: &str) -> Output {
    run(["show", "topics", &node.to_string(), "--at", point, "--tz", zone, "-o", "jsonl"])
}

#[test]
fn every_way_to_write_a_time_names_the_same_millisecond() {
    // 2026-12-25 13:07:00 UTC, a Friday.
    let wanted = NOON + HOUR + 7 * 60_000;
    let node = created_at(&[NOON, wanted, wanted + 1]);
    let forms = "13:07 | 13:07:00 | 13:07:00.000 | 13:07:00,000 | 1:07 pm | 1:07:00PM | 13:07Z | 13:07 UTC \
        | 14:07+01:00 | 14:07 UTC+1 | 8:07 GMT-5 | 18:37 +0530 | 2026-12-25 13:07:00 UTC | 2026-12-25 13:07 (UTC) \
        | 2026-12-25 14:07:00 Europe/Berlin | 2026-12-25 15:07:00 +02 | 2026-12-25T14:07[Europe/Berlin] \
        | 2026/12/25 13:07:00 | 25.12.2026 13:07 | 25/12/2026 13:07 | 12/25/2026, 1:07:00 PM | 25 Dec 2026 13:07 \
        | December 25, 2026 13:07 | Dec 25 13:07:00 | Fri Dec 25 13:07:00 UTC 2026 | Fri, 25 Dec 2026 14:07:00 +0100 \
        | Fri 2026-12-25 13:07:00 UTC | [2026-12-25T13:07:00.000+0000] | 2026-12-25T13:07:00.000999999Z \
        | [2026-12-25 13:07:00,000] INFO [BrokerLifecycleManager id=14] Fenced | 2026-12-25 13:07:00,000 WARN Lost \
        | \"2026-12-25T13:07:00.000Z\", | 2026-12-25T13:07:00Z[UTC] | 20261225T130700.000000Z | 20261225T130700 \
        | 1798204020000 | @1798204020000 | @1798204020 | 1798204020.000";
    for form in forms.split('|') {
        assert_eq!(topics_at(&node, form, "UTC").exits(0).rows().len(), 2, "{form}");
    }
    assert_eq!(topics_at(&node, "14:07", "UTC+1").exits(0).rows().len(), 2);
    assert_eq!(topics_at(&node, "13:06:59.999", "UTC").exits(0).rows().len(), 1);
}

#[test]
fn a_bare_time_takes_the_day_on_which_the_log_passed_it() {
    let night = created_at(&[NOON + 11 * HOUR, NOON + 12 * HOUR, NOON + 13 * HOUR]);
    assert_eq!(topics_at(&night, "23:30", "UTC").exits(0).rows().len(), 1);
    assert_eq!(topics_at(&night, "00:30", "UTC").exits(0).rows().len(), 2);
    let all = kraftlog(&format!("dump {INCIDENT} --from 05:00 --to 06:00 -o jsonl")).exits(0);
    assert_eq!(all.rows().len(), 534);
}

#[test]
fn an_ambiguous_time_names_both_readings() {
    let days = created_at(&[NOON, NOON + 30 * HOUR]);
    topics_at(&days, "13:00", "UTC").exits(2).says("2026-12-25T13:00:00.000+00:00 or 2026-12-26T13:00:00.000+00:00");
    assert_eq!(topics_at(&days, "20:00", "UTC").exits(0).rows().len(), 1);
    topics_at(&days, "03/04/2026", "UTC").exits(2).says("2026-03-04 or 2026-04-03");
    topics_at(&days, "1798203600", "UTC").exits(2).says("an offset").says("2026-12-25T13:00:00").says("@1798203600");

    // Berlin's clocks went back from 03:00 to 02:00 on 2026-10-25, at 01:00 UTC.
    let change = 1_792_890_000_000;
    let both = "2026-10-25T02:30:00.000+02:00 or 2026-10-25T02:30:00.000+01:00";
    let around = created_at(&[change - 2 * HOUR, change + 2 * HOUR]);
    topics_at(&around, "2026-10-25 02:30", "Europe/Berlin").exits(2).says(both);
    topics_at(&around, "2026-10-25 02:30 Europe/Berlin", "UTC").exits(2).says(both);
    let after = created_at(&[change, change + 2 * HOUR]);
    assert_eq!(topics_at(&after, "2026-10-25 02:30", "Europe/Berlin").exits(0).rows().len(), 1);
}

#[test]
fn a_time_that_cannot_be_read_names_the_cause() {
    let node = created_at(&[NOON]);
    topics_at(&node, "2026-12-25 13:00 CEST", "UTC").exits(2).says("'CEST' is not a time zone");
    topics_at(&node, "13:00 Europe/Berlin", "UTC").exits(2).says("needs its date");
    for nonsense in ["25:00", "13:00 pm", "2026/02/30", "5 ago", "-5 minutes ago"] {
        run(["show", "topics", &node.to_string(), &format!("--at={nonsense}")]).exits(2).says(nonsense);
    }
}

#[test]
fn ago_counts_back_from_now() {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64;
    let node = created_at(&[now - 5 * HOUR, now - 3 * HOUR, now - HOUR]);
    for (point, topics) in [("4 hours ago", 1), ("120 minutes ago", 2), ("2h ago", 2), ("now-2h", 2), ("now", 3)] {
        assert_eq!(topics_at(&node, point, "UTC").exits(0).rows().len(), topics, "{point}");
    }
    kraftlog(&format!("dump {node} --from 5 minutes ago")).exits(2).says("end-5m");
    run(["recover", "log", &node.to_string(), "--cut-at", "2h ago"]).exits(2).says("would move");
}

#[test]
fn a_number_that_the_log_reaches_stays_an_offset() {
    let node = Made::empty();
    let start = NOON + 1000;
    node.append(start, &batch(start, 1, NOON, &[topic("a", 1), topic("b", 2)]));
    let segment = node.segment(start);
    let listed = kraftlog(&format!("dump {} --from {} -o jsonl", segment.display(), start + 1)).exits(0);
    assert_eq!(listed.column("offset"), [start + 1]);
    assert_eq!(kraftlog(&format!("dump {INCIDENT} --to 1000000000000 -o jsonl")).exits(0).rows().len(), 534);
}

#[test]
fn the_times_that_we_print_are_points() {
    let time =
        regex_lite::Regex::new(r"(\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d(\.\d+)?(Z|\+\d\d:\d\d| Asia/Kolkata)?").unwrap();
    let mut forms = std::collections::BTreeMap::new();
    for command in ["status", "status -o json", "show brokers", "dump --limit 1", "dump --limit 1 -o csv", "timeline"] {
        let printed = kraftlog(&format!("{command} {INCIDENT} --tz Asia/Kolkata")).exits(0).stdout;
        // The earliest of each length, since the log's start is the hardest to hit.
        for found in time.find_iter(&printed) {
            let earliest = forms.entry(found.len()).or_insert_with(|| found.as_str().to_owned());
            *earliest = found.as_str().min(earliest).to_owned();
        }
    }
    assert!(forms.len() >= 4, "{forms:?}");
    for form in forms.values() {
        run(["show", "features", INCIDENT, "--tz", "Asia/Kolkata", "--at", form]).exits(0);
    }
}

#[test]
fn diff_takes_whole_days() {
    let node = created_at(&[NOON, NOON + HOUR, NOON + 24 * HOUR, NOON + 48 * HOUR]);
    let added = |range: &str| -> Vec<Value> { kraftlog(&format!("diff {node} {range} -o jsonl")).exits(0).rows() };
    assert_eq!(added("--from 2026-12-25 --to 2026-12-25"), added("--from 0 --to 1"));
    assert_eq!(added("--from 2026/12/26 --to 2026/12/26"), added("--from 1 --to 2"));
    assert_eq!(added("--from 1 --to 2").len(), 1);
    kraftlog(&format!("diff {node} --from 2026-12-24")).exits(2).says("offsets 0 to 3");
    topics_at(&node, "2026-12-25", "UTC").exits(2).says("offsets 0 to 3");
}
