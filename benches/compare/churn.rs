//! A large cluster: through rolling restarts, through quiet weeks, and with many snapshots.

use std::fs;
use std::io;
use std::process::Command;

use crate::KRAFTLOG;
use crate::measure::output_of;
use crate::rows::{Rows, add};
use crate::workload::{self, PARTITION};

const LEVEL: i16 = 14;
const BROKERS: usize = 60;
const PARTITIONS_PER_TOPIC: usize = 100;
const RESTARTS: usize = 90;
const NO_OPS_PER_WEEK: usize = 7 * 24 * 7200;

/// So many hundred thousand partitions, through 90 rolling restarts.
pub fn make(scale: usize) -> io::Result<String> {
    workload::make(&format!("churn{scale}"), |node| workload::produce(node, &[], |rows| churn(rows, scale * 100_000)))
}

/// A thousand partitions, then so many weeks of NoOps.
pub fn make_idle(weeks: usize) -> io::Result<String> {
    workload::make(&format!("idle{weeks}"), |node| {
        workload::produce(node, &[], |rows| {
            cluster(rows, 1000)?;
            rows.idle(weeks * NO_OPS_PER_WEEK)
        })
    })
}

/// So many snapshots of so many partitions.
///
/// Only NoOps of one millisecond lie between them, so one file is the right snapshot under every name.
pub fn make_snapshots(count: usize, partitions: usize) -> io::Result<String> {
    workload::make(&format!("snapshots{count}x{partitions}"), |node| {
        let mut ends = Vec::new();
        workload::produce(node, &[], |rows| {
            cluster(rows, partitions)?;
            for _ in 0..count {
                add!(rows, "NO_OP_RECORD", "");
                rows.end_batch_after(0);
                ends.push(rows.offset());
            }
            Ok(())
        })?;
        let folder = tempfile::tempdir_in(".")?;
        output_of(Command::new(KRAFTLOG).args(["snapshot", node, "--into"]).arg(folder.path()))?;
        let snapshot = fs::read_dir(&folder)?.next().ok_or(io::Error::other("no snapshot was written"))??;
        // The name starts with the offset, in twenty digits.
        let after_offset = snapshot.file_name().to_string_lossy()[20..].to_owned();
        for end in ends {
            fs::copy(snapshot.path(), format!("{node}/{PARTITION}/{end:020}{after_offset}"))?;
        }
        Ok(())
    })
}

/// The topic and the number of the cluster's nth partition.
fn name(partition: usize) -> (String, usize) {
    (format!("topic-{}", partition / PARTITIONS_PER_TOPIC), partition % PARTITIONS_PER_TOPIC)
}

fn replicas(partition: usize) -> [usize; 3] {
    let (first, step) = (partition % BROKERS, 1 + partition / BROKERS % 19);
    [0, 1, 2].map(|place| (first + place * step) % BROKERS)
}

fn start(rows: &mut Rows, broker: usize) -> io::Result<()> {
    rows.register(broker, LEVEL)?;
    rows.unfence(broker)
}

fn cluster(rows: &mut Rows, partitions: usize) -> io::Result<()> {
    rows.set_level(LEVEL)?;
    for broker in 0..BROKERS {
        start(rows, broker)?;
        rows.end_batch();
    }
    for partition in 0..partitions {
        let (topic, index) = name(partition);
        if index == 0 {
            rows.end_batch();
            add!(rows, "TOPIC_RECORD", r#""name":"{topic}""#);
            rows.configure(&topic, "min.insync.replicas", 2)?;
        }
        rows.create_partition(&topic, index, &replicas(partition))?;
    }
    rows.end_batch();
    Ok(())
}

fn churn(rows: &mut Rows, partitions: usize) -> io::Result<()> {
    cluster(rows, partitions)?;
    for broker in (0..BROKERS).cycle().take(RESTARTS) {
        // The broker leaves the ISR and rejoins, falls behind once, then rejoins and leads again.
        for phase in 0..4 {
            if phase == 1 {
                rows.fence(broker)?;
                rows.end_batch();
                rows.idle(60)?;
                start(rows, broker)?;
            }
            for partition in (0..partitions).filter(|partition| replicas(*partition).contains(&broker)) {
                let (all, (topic, index)) = (replicas(partition), name(partition));
                let isr: Vec<_> = all.into_iter().filter(|replica| phase % 2 == 1 || *replica != broker).collect();
                let leads = all[0] == broker && (phase == 0 || phase == 3);
                let leader = if leads { format!(r#","leader":{}"#, isr[0]) } else { String::new() };
                rows.change_partition(&topic, index, format_args!(r#""isr":{isr:?}{leader}"#))?;
            }
            rows.end_batch();
            rows.idle(20)?;
        }
    }
    Ok(())
}
