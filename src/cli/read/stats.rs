//! `kraftlog stats`.

use std::io::Write;

use clap::Args;

use crate::cli::args::{OutputArgs, RangeArgs, SelectorArgs, SourceArgs};
use crate::cli::{Console, Outcome};
use crate::history::stats::{self, Tally};
use crate::history::{Journal, Query};
use crate::record::RecordType;
use crate::render::records::UNKNOWN_TYPE;
use crate::render::text::cells;
use crate::render::{Column, Listing, Presentation, Table};
use crate::row::row;
use crate::words;

/// Show what fills the log: records and bytes by type, topic, broker and time
///
/// Bytes are as stored, and a batch's header counts with its first record. A broker's records are those about it, and
/// the partition records that list it.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog stats /var/lib/kafka/data
  kraftlog stats /var/lib/kafka/data --from end-1h --top 30
  kraftlog stats /var/lib/kafka/data -o jsonl | jq 'select(.by == \"partition\")'")]
pub struct Stats {
    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    range: RangeArgs,

    #[command(flatten)]
    selector: SelectorArgs,

    /// How many topics, brokers and partitions to list
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    top: usize,

    #[command(flatten)]
    output: OutputArgs,
}

struct Group {
    by: &'static str,
    title: &'static str,
    tallies: Vec<(String, Tally)>,
}

impl Stats {
    pub fn run(self, console: &mut Console) -> Outcome {
        let look = self.output.presentation(console);
        let log = super::records_of(self.source.open(console)?.log, console)?;
        let (from, through) = self.range.resolve(&log, &look.clock)?;
        let mut journal =
            Journal::new(&log, Query { from, through, selector: self.selector.selector(), types: Vec::new() })?;
        let mut stats = stats::Stats::new(look.clock.zone.clone());
        let _ = journal.read(&log, &mut stats)?;
        console.report_problems(&journal.problems);
        journal.verify_selector()?;
        let groups = groups(&mut stats, self.top, &look);
        if look.is_table() {
            return print_tables(&stats, groups, &look, console);
        }
        let mut listing = Listing::new(&[], &look);
        let all = groups
            .into_iter()
            .flat_map(|Group { by, tallies, .. }| tallies.into_iter().map(move |(key, tally)| (by, Some(key), tally)));
        for (by, key, tally) in [("total", None, stats.total)].into_iter().chain(all) {
            let period = (by == "time").then_some(stats.period);
            listing.push(
                console,
                || row! { "by": by, "key": key, "records": tally.records, "bytes": tally.bytes, "periodMs": period },
                Vec::new,
            )?;
        }
        console.finish(listing, &look, "")
    }
}

fn groups(stats: &mut stats::Stats, top: usize, look: &Presentation) -> [Group; 5] {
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

fn print_tables(stats: &stats::Stats, groups: [Group; 5], look: &Presentation, console: &mut Console) -> Outcome {
    const BAR_WIDTH: u64 = 20;
    writeln!(console, "{}, {}", words::count(stats.total.records, "record"), words::size(stats.total.bytes))?;
    for Group { title, tallies, .. } in groups.into_iter().filter(|group| !group.tallies.is_empty()) {
        writeln!(console)?;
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
            table.push(console, cells![key, words::thousands(tally.records), words::size(tally.bytes), share, bar])?;
        }
        table.finish(console)?;
    }
    Ok(())
}
