//! `replicas` and `bundle` on 20,000 partition folders, against `find -ls`, as the folders grow.

use std::fs;
use std::io;
use std::path::Path;

use crate::measure::{cost, costs_at_scale};
use crate::{KRAFTLOG, heading};

const BROKERS: usize = 2;
const TOPICS: usize = 100;
const PARTITIONS_PER_TOPIC: usize = 100;
const BATCH_BYTES: usize = 200;
/// Two pairs, each with one size and a hundred times that. The smallest segments are read whole, in one call.
const BATCHES: [(i64, i64); 2] = [(10, 1000), (100, 10_000)];

pub fn run() -> io::Result<()> {
    for batches in BATCHES.into_iter().flat_map(<[i64; 2]>::from) {
        make(batches)?;
    }
    heading(&["Command", "Each folder", "Time", "Against `find -ls`", "With 100 times the data", "Growth"]);
    for (few, many) in BATCHES {
        let find = cost(&format!("find {} -ls", name(few)), None)?;
        let size = format!("{} kB", few as usize * BATCH_BYTES / 1000);
        println!("| `find -ls` | {size} | {find} | | | |");
        for (label, arguments) in [("replicas", ""), ("replicas", " -o json"), ("bundle", " --into made.tar.gz")] {
            let [small, large] = [few, many].map(|batches| format!("{KRAFTLOG} {label} {}{arguments}", name(batches)));
            let (small, large) = costs_at_scale(&small, &large, 1, Some("rm -f made.tar.gz"))?;
            let (ratio, growth) = (small.seconds / find.seconds, large.seconds / small.seconds);
            println!("| `{label}{arguments}` | {size} | {small} | {ratio:.1}× its time | {large} | {growth:.2}× |");
        }
    }
    Ok(())
}

fn name(batches: i64) -> String {
    format!("disks{batches}")
}

/// Brokers that have crashed, so that their indexes are not trimmed. One replica in twenty is behind its leader.
///
/// Folders with the same log share its files through hard links, or the largest workload would take 40 GB.
fn make(batches: i64) -> io::Result<()> {
    let (finished, root) = (name(batches), Path::new("disks-unfinished"));
    if Path::new(&finished).exists() {
        return Ok(());
    }
    eprintln!("writing {finished}");
    let _ = fs::remove_dir_all(root);
    for broker in 0..BROKERS {
        let disk = root.join(format!("broker-{broker}"));
        fs::create_dir_all(&disk)?;
        fs::write(disk.join("meta.properties"), format!("version=1\nnode.id={broker}\ncluster.id=benchmark\n"))?;
        let mut offsets = format!("0\n{}\n", TOPICS * PARTITIONS_PER_TOPIC);
        for topic in 0..TOPICS {
            let is_behind = broker > 0 && topic % 10 == 0;
            let end = if is_behind { batches * 3 / 4 } else { batches };
            let first = disk.join(format!("topic-{topic}-0"));
            write_folder(&first, topic, batches / 2, end)?;
            for partition in 0..PARTITIONS_PER_TOPIC {
                offsets += &format!("topic-{topic} {partition} {end}\n");
                if partition > 0 {
                    link_folder(&first, &disk.join(format!("topic-{topic}-{partition}")))?;
                }
            }
        }
        fs::write(disk.join("replication-offset-checkpoint"), &offsets)?;
        fs::write(disk.join("recovery-point-offset-checkpoint"), &offsets)?;
    }
    fs::rename(root, finished)
}

/// A log of one message a batch, whose second leader began at `election`.
fn write_folder(folder: &Path, topic: usize, election: i64, end: i64) -> io::Result<()> {
    const ACTIVE_INDEX_BYTES: u64 = 10 << 20;
    const INDEX_INTERVAL_BYTES: usize = 4096;
    let (mut segment, mut index, mut last_indexed) = (Vec::new(), Vec::new(), 0);
    for offset in 0..end {
        if segment.len() - last_indexed > INDEX_INTERVAL_BYTES {
            last_indexed = segment.len();
            index.extend([offset as i32, last_indexed as i32].map(i32::to_be_bytes).as_flattened());
        }
        segment.extend(batch(offset, i32::from(offset >= election)));
    }
    fs::create_dir(folder)?;
    fs::write(folder.join("00000000000000000000.log"), segment)?;
    for (name, entries) in [("00000000000000000000.index", index), ("00000000000000000000.timeindex", Vec::new())] {
        fs::write(folder.join(name), entries)?;
        fs::File::options().write(true).open(folder.join(name))?.set_len(ACTIVE_INDEX_BYTES)?;
    }
    let no_producers = [0; 4];
    let snapshot = [&1_i16.to_be_bytes()[..], &crc32c::crc32c(&no_producers).to_be_bytes(), &no_producers].concat();
    fs::write(folder.join(format!("{election:020}.snapshot")), snapshot)?;
    fs::write(folder.join("leader-epoch-checkpoint"), format!("0\n2\n0 0\n1 {election}\n"))?;
    fs::write(folder.join("partition.metadata"), format!("version: 0\ntopic_id: Benchmark{topic:012}A"))
}

fn link_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    from.read_dir()?.try_for_each(|entry| entry.and_then(|file| fs::hard_link(file.path(), to.join(file.file_name()))))
}

/// [`BATCH_BYTES`] long.
fn batch(offset: i64, epoch: i32) -> Vec<u8> {
    // The record's length, attributes, time, offset, null key, and the length of its value. Lengths are zigzag varints.
    let record = [&[0x92, 0x02, 0, 0, 0, 1, 0x84, 0x02][..], &[b'm'; 130], &[0]].concat();
    let time = 1_790_000_000_000_i64.to_be_bytes();
    // Attributes and last offset delta are 0. Producer id, producer epoch and base sequence are -1.
    let covered = [&[0; 6][..], &time, &time, &[0xff; 14], &1_i32.to_be_bytes(), &record].concat();
    let (length, crc) = ((BATCH_BYTES as i32 - 12).to_be_bytes(), crc32c::crc32c(&covered).to_be_bytes());
    [&offset.to_be_bytes()[..], &length, &epoch.to_be_bytes(), &[2], &crc, &covered].concat()
}
