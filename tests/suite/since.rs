//! `show` gives the time since which a node is as it is, wherever the log holds it.

use serde_json::Value;

use crate::support::{Scratch, edit, kraftlog};

fn times(kind: &str, source: &str, point: &str) -> Vec<Value> {
    kraftlog(&format!("show {kind} {source} --at {point} -o jsonl")).exits(0).column("sinceOffset")
}

fn remove_files(copy: &Scratch, is_unwanted: impl Fn(&str) -> bool) {
    for entry in copy.log_file("").read_dir().unwrap().map(Result::unwrap) {
        if is_unwanted(entry.file_name().to_str().unwrap()) {
            std::fs::remove_file(entry.path()).unwrap();
        }
    }
}

#[test]
fn a_snapshot_hides_no_time() {
    let cases = [
        ("incident/node-1", ["131", "300", "end"]),
        ("incident/node-12", ["331", "483", "end"]),
        ("kafka-3.3/node-11", ["26", "55", "end"]),
        ("migration-3.9/node-1", ["97", "240", "end"]),
    ];
    for (name, points) in cases {
        let without_snapshots = Scratch::of(name);
        remove_files(&without_snapshots, |file| file.ends_with(".checkpoint"));
        for (kind, point) in
            ["brokers", "controllers", "quorum"].into_iter().flat_map(|kind| points.map(|it| (kind, it)))
        {
            let wanted = times(kind, &without_snapshots.to_string(), point);
            assert!(wanted.iter().all(Value::is_number));
            assert_eq!(times(kind, &format!("fixtures/{name}"), point), wanted, "{kind} of {name} at {point}");
        }
    }
}

/// Broker 13 was fenced at offset 285, and brokers 11 and 14 had not changed since before offset 206.
#[test]
fn a_log_without_its_start_gives_the_times_that_it_still_holds() {
    let copy = Scratch::of("incident/node-1");
    remove_files(&copy, |file| file.starts_with("00000000000000000000") || file.starts_with("00000000000000000132"));
    let (found, whole) =
        (times("brokers", &copy.to_string(), "300"), times("brokers", "fixtures/incident/node-1", "300"));
    let held = |time: &Value| if time.as_i64() >= Some(206) { time.clone() } else { Value::Null };
    assert_eq!(found, whole.iter().map(held).collect::<Vec<_>>());
    assert!(found.contains(&285.into()) && found.contains(&Value::Null), "{found:?}");

    let first = kraftlog(&format!("dump {copy} --limit 1 -o jsonl")).exits(0).column("time");
    let start = &first[0].as_str().unwrap()[11..19];
    kraftlog(&format!("show brokers {copy} --at 300")).exits(0).prints(&format!("{start} or earlier"));
}

#[test]
fn no_time_is_taken_from_before_a_hole() {
    let copy = Scratch::of("incident/node-1");
    edit(&copy.log_file("00000000000000000206.log"), |bytes| bytes[30] ^= 1);
    let shown = kraftlog(&format!("show brokers {copy} --at 310 -o jsonl")).exits(1).says("00000000000000000206.log");
    let found = shown.column("sinceOffset");
    assert!(
        found.contains(&285.into()) && found.iter().all(|time| time.as_i64().is_none_or(|at| at > 206)),
        "{found:?}"
    );
}
