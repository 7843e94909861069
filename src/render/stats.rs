//! `stats` as tables and as rows.

use std::io::{self, Write};

use super::records::UNKNOWN_TYPE;
use super::text::cells;
use super::{Column, Listing, Presentation, Table};
use crate::history::stats::{Stats, Tally};
use crate::record::RecordType;
use crate::row::{Row, row};
use crate::words;

#[derive(Clone, Copy)]
pub struct SnapshotFiles {
    pub count: usize,
    pub bytes: u64,
}

struct Group {
    by: &'static str,
    title: &'static str,
    tallies: Vec<(String, Tally)>,
}

/// Lists the `top` topics, brokers and partitions, and every type and period.
pub fn write(
    out: &mut dyn Write,
    stats: &mut Stats,
    snapshots: SnapshotFiles,
    top: usize,
    look: &Presentation,
) -> io::Result<()> {
    let [types, topics, brokers, partitions, times] = groups(stats, top, look);
    if look.is_table() {
        write!(out, "{}, {}", words::count(stats.total.records, "record"), words::size(stats.total.bytes))?;
        if snapshots.count > 0 {
            write!(
                out,
                "; the node's snapshots take {} in {}",
                words::size(snapshots.bytes),
                words::count(snapshots.count, "file")
            )?;
        }
        writeln!(out)?;
        return write_tables(out, stats, [types, topics, brokers, partitions, times], look);
    }
    let mut listing = Listing::new(&[], look);
    listing.push(out, || row("total", None, stats.total, None, Some(snapshots.bytes)), Vec::new)?;
    for (group, period) in
        [(types, None), (topics, None), (brokers, None), (partitions, None), (times, Some(stats.period))]
    {
        for (key, tally) in group.tallies {
            listing.push(out, || row(group.by, Some(key), tally, period, None), Vec::new)?;
        }
    }
    listing.finish(out).map(drop)
}

fn row(by: &str, key: Option<String>, tally: Tally, period_ms: Option<i64>, snapshot_bytes: Option<u64>) -> Row<'_> {
    row! { "by": by, "key": key, "records": tally.records, "bytes": tally.bytes, "periodMs": period_ms, "snapshotBytes": snapshot_bytes }
}

fn groups(stats: &mut Stats, top: usize, look: &Presentation) -> [Group; 5] {
    let partitions = stats.by_partition(top);
    let type_name = if look.is_table() { RecordType::short_name } else { RecordType::name };
    let time = |start| if look.is_table() { look.clock.to_the_second(start) } else { look.clock.rfc3339(start) };
    let types = stats.by_type().into_iter().map(|(known, tally)| (known.map_or(UNKNOWN_TYPE, type_name).into(), tally));
    let brokers = stats.by_broker(top).into_iter().map(|(id, tally)| (id.to_string(), tally));
    let times = stats.by_time().map(|(start, tally)| (time(start), tally));
    [
        Group { by: "type", title: "TYPE", tallies: types.collect() },
        Group { by: "topic", title: "TOPIC", tallies: stats.by_topic(top) },
        Group { by: "broker", title: "NODE", tallies: brokers.collect() },
        Group { by: "partition", title: "MOST CHANGED", tallies: partitions },
        Group { by: "time", title: "PERIOD FROM", tallies: times.collect() },
    ]
}

fn write_tables(out: &mut dyn Write, stats: &Stats, groups: [Group; 5], look: &Presentation) -> io::Result<()> {
    const BAR_WIDTH: u64 = 20;
    for Group { title, tallies, .. } in groups.into_iter().filter(|group| !group.tallies.is_empty()) {
        writeln!(out)?;
        let columns = [
            Column::text(title),
            Column::number("RECORDS"),
            Column::number("BYTES"),
            Column::number("SHARE"),
            Column::text("").redundant(),
        ];
        let mut table = Table::new(&columns, look);
        let largest = tallies.iter().map(|(_, tally)| tally.bytes).max().unwrap_or(1);
        for (key, tally) in tallies {
            let share = format!("{:.1}%", 100.0 * tally.bytes as f64 / stats.total.bytes as f64);
            let bar = "#".repeat((tally.bytes * BAR_WIDTH).div_ceil(largest) as usize);
            table.push(out, cells![key, words::thousands(tally.records), words::size(tally.bytes), share, bar])?;
        }
        table.finish(out)?;
    }
    Ok(())
}
