//! What only a snapshot shows is a state, and is never told as a record.

use std::fs;

use crate::forensics::lines;
use crate::support::log::{NOON, batch, no_op, record};
use crate::support::{Scratch, assert_matches_schema, edit, fixture, kraftlog};

#[test]
fn an_outage_that_ends_in_a_gap_has_only_an_upper_bound() {
    let node = Scratch::of("incident/node-15");
    // Broker 11 is fenced at 150, and back before the snapshot at 300. The records between are cut off.
    let bytes = fs::read(fixture("incident/node-1/__cluster_metadata-0/00000000000000000000.log")).unwrap();
    let mut end = 0;
    while i64::from_be_bytes(bytes[end..][..8].try_into().unwrap()) <= 150 {
        end += 12 + u32::from_be_bytes(bytes[end + 8..][..4].try_into().unwrap()) as usize;
    }
    fs::write(node.log_file("00000000000000000000.log.deleted"), &bytes[..end]).unwrap();
    let timeline = format!("timeline {node} --include-deleted");
    let told = kraftlog(&format!("{timeline} --incident 5")).exits(1).prints("back after at most 55.3 s");
    let told = told.prints("for at most 57.4 s").prints("(longest at most 57.4 s)");
    let told = told.prints("300  broker 11 was already back in the snapshot").stdout;
    assert!(!told.contains("registered as") && !told.contains("was unfenced"), "{told}");
    let rows = kraftlog(&format!("{timeline} -o json")).exits(1).json();
    assert_matches_schema("timeline", &rows);
    let outages = lines(rows.as_array().unwrap(), "broker-outage", "brokerId endOffset .endBaseline .restartOffset");
    assert_eq!(outages[..2], ["11 300 true -", "13 346 false 344"]);
}

#[test]
fn a_crash_is_inferred_though_the_fence_is_in_the_snapshot() {
    kraftlog("timeline fixtures/incident/node-15 --incident 2").exits(0).prints("Inferred\n  342  broker 13 crashed");
}

#[test]
fn a_renamed_snapshot_has_no_offset_and_no_fresh_fence() {
    let node = Scratch::of("incident/node-15");
    let renamed = node.folder.path().join("renamed");
    fs::copy(node.log_file("00000000000000000301-0000000001.checkpoint"), &renamed).unwrap();
    let run = |command: &str| kraftlog(&format!("{command} {}", renamed.display())).exits(0);
    for command in ["timeline", "why solo-0", "diff"] {
        let output = run(command).says("gives no log offset");
        assert!((output.stdout + &output.stderr).contains("an unknown offset"), "{command}");
    }
    run("timeline").prints("broker 13 was already fenced in the snapshot").prints(" ?  ");
    run("timeline --incident 2").prints("  ?  broker 13 was fenced already");
    let rows = run("timeline --topic * -o json").json();
    assert_matches_schema("timeline", &rows);
    assert_eq!(lines(rows.as_array().unwrap(), "broker-outage", "brokerId offset endOffset"), ["13 -1 -"]);
    assert!(rows.as_array().unwrap().iter().all(|row| row["offset"] == -1));
    let answer = run("why solo-0 -o json").json();
    assert_eq!([&answer["offset"], &answer["chain"][0]["offset"]], [-1, -1]);
    let missing = kraftlog(&format!("why nothing-0 {}", renamed.display())).exits(2);
    assert!(!missing.stderr.contains("at offset"), "{}", missing.stderr);
}

#[test]
fn lists_that_outlive_elr_are_ignored() {
    // ELR is switched off after the snapshot at 268, while broker 12 is in the ELR of `before-14-0`.
    let (stale, node) = ("fixtures/upgrade/node-1", Scratch::of("upgrade/node-1"));
    let why = kraftlog(&format!("why before-14-0 {stale}")).exits(0).prints("ISR none; min ISR 1");
    let why = why.prints("was in the ISR until the partition went offline");
    assert!(!why.prints("ELR is off").stdout.contains("Kafka elects the last leader"));
    // This empties the ELRs, as Kafka's next snapshot would.
    let clear_elr = record(28, &[&[1]]);
    let later = batch(277, 1, NOON, &[clear_elr, no_op()]);
    edit(&node.log_file("00000000000000000000.log"), |bytes| bytes.extend(later));
    kraftlog(&format!("diff {stale} --against {node}")).exits(0).says("no differences");
}
