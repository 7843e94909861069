//! `kraftlog dump`.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::ops::ControlFlow::{self, Break, Continue};

use clap::Args;
use clap::builder::TypedValueParser;

use crate::advice::nearest;
use crate::cli::args::{ListOutputArgs, RangeArgs, SelectorArgs, SourceArgs};
use crate::cli::follow::{self, Feed};
use crate::cli::{Console, Outcome};
use crate::files::SourceFile;
use crate::history::{Journal, Line, Query, Visitor};
use crate::log::{Batch, Log, Place, Point};
use crate::record::RecordType;
use crate::render::records::{self, JsonLines};
use crate::render::{Format, Listing, Presentation, batches};
use crate::wire::Offset;
use crate::words;

/// List the records, in order
///
/// All segments of a directory are read as one log, and topic names are shown in place of ids. To list the records in a
/// snapshot, give its checkpoint file as the SOURCE. A record is marked if its transaction is open or was aborted.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog dump /var/lib/kafka/data --tail 20
  kraftlog dump /var/lib/kafka/data --topic orders --from '2026-12-25 05:46' --to end-5m
  kraftlog dump /var/lib/kafka/data --type config,feature-level -o jsonl
  kraftlog dump /var/lib/kafka/data --hex 285
  kraftlog dump /var/lib/kafka/data --tail 10 --follow")]
pub struct Dump {
    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    range: RangeArgs,

    #[command(flatten)]
    selector: SelectorArgs,

    /// Only records of this type, such as PartitionChange or PARTITION_CHANGE_RECORD; repeatable
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',', value_parser = record_type)]
    types: Vec<RecordType>,

    /// Also show the empty NoOp records in the table. The other formats always have them
    #[arg(long)]
    all: bool,

    /// Stop after this many records
    #[arg(long, value_name = "COUNT")]
    limit: Option<u64>,

    /// List only the last so many records
    #[arg(long, value_name = "COUNT")]
    tail: Option<usize>,

    /// Keep printing as the log grows, and warn when the leader falls silent
    #[arg(short, long)]
    follow: bool,

    /// List the headers of the batches that hold the records
    #[arg(long)]
    batches: bool,

    /// Print the bytes of the record at this offset, with the name of each field
    #[arg(long, value_name = "OFFSET", value_parser = clap::value_parser!(i64).range(0..).map(Offset))]
    #[arg(conflicts_with_all = ["from", "to", "broker", "topic", "partition", "types", "limit", "tail", "follow", "batches"])]
    hex: Option<Offset>,

    /// Do not list the records. Check that each one gives the same bytes when it is decoded and encoded again
    #[arg(long, conflicts_with_all = ["limit", "tail", "follow", "batches", "hex", "output"])]
    verify_encoding: bool,

    #[command(flatten)]
    output: ListOutputArgs,
}

fn record_type(name: &str) -> Result<RecordType, String> {
    RecordType::from_name(name).ok_or_else(|| {
        let known: std::collections::BTreeSet<&str> = RecordType::ALL.iter().map(|known| known.short_name()).collect();
        let suggestion = nearest(name, known.iter().copied()).map(|near| format!("did you mean {near}? "));
        format!("{}The types are {}", suggestion.unwrap_or_default(), words::join(&known, ", "))
    })
}

impl Dump {
    pub fn run(self, console: &mut Console) -> Outcome {
        let look = self.output.presentation(console);
        let log = super::records::records_of(self.source.open(console)?.log, console)?;
        let (from, through) = match self.hex {
            Some(offset) => (Some(Point::at_offset(offset).first_record(&log, &look.clock.zone)?), offset),
            None => self.range.resolve(&log, &look.clock)?,
        };
        let mut query = Query { from, through, selector: self.selector.selector(), types: self.types.clone() };
        if self.hex.is_some() {
            return read_once(&log, query, console, |line, console| print_hex(line, &look, console));
        }
        if self.verify_encoding {
            return verify_encoding(&log, query, console);
        }
        if self.follow {
            follow::check_format(&look)?;
        }
        let hides_no_ops = look.is_table() && !self.all && self.types.is_empty();
        if let Some(count) = self.tail {
            query.from = self.start_of_tail(&log, &query, count, hides_no_ops)?.or(query.from);
        }
        let mut printer = Printer::new(&self, hides_no_ops, &look, console);
        let trimmed = trimmed_before(&log);
        let journal = if self.follow { printer.follow(log, query)? } else { printer.print(&log, query)? };
        let Printer { listing, written, hidden, .. } = printer;
        written?;
        if listing.count() == 0 || self.limit.is_none() {
            journal.verify_selector().inspect_err(|_| console.report_problems(&journal.problems))?;
        }
        console.finish(listing, &look, "no records to show")?;
        if hidden > 0 {
            console.note(format!("{} hidden; --all shows them", words::count(hidden, "NoOp record")));
        }
        if from.is_none()
            && self.tail.is_none()
            && let Some(covered) = trimmed
        {
            console.note(format!(
                "the records before offset {covered} are gone; `kraftlog show records` gives the state that they left"
            ));
        }
        console.report_problems(&journal.problems);
        Ok(())
    }

    /// The offset from which `count` lines remain, or `None` if there are no more than that.
    fn start_of_tail(&self, log: &Log, query: &Query, count: usize, hides_no_ops: bool) -> Outcome<Option<Offset>> {
        let last_segment = Some(log.place_before(query.through).offset)
            .filter(|start| Some(*start) > query.from.or(log.start_offset()));
        // The last segment usually has enough, and spares reading the others.
        for from in last_segment.map(Some).into_iter().chain([query.from]) {
            let (mut starts, mut end) = (VecDeque::new(), None);
            let _ = Journal::new(log, Query { from, ..query.clone() })?.read(log, &mut |line: &Line<'_>| {
                let start = if self.batches { line.at.base_offset } else { line.at.offset };
                if !(hides_no_ops && is_no_op(line)) && starts.back() != Some(&start) {
                    starts.push_back(start);
                    starts.drain(..starts.len().saturating_sub(count));
                }
                end = Some(line.at.offset + 1);
                Continue(())
            })?;
            if starts.len() == count && end.is_some() {
                // A batch may begin before `from`.
                return Ok(if count == 0 { end } else { starts.front().copied().max(from) });
            }
        }
        Ok(None)
    }
}

/// The offset at which a node's records begin, if it has given up the earlier ones for a snapshot.
fn trimmed_before(log: &Log) -> Option<Offset> {
    let start = log.start_offset().unwrap_or(log.snapshots.last()?.id.end_offset);
    (log.is_whole && start > Offset::ZERO).then_some(start)
}

fn is_no_op(line: &Line<'_>) -> bool {
    line.decoded.as_ref().is_ok_and(|decoded| decoded.record_type() == RecordType::NoOp)
}

fn read_once(
    log: &Log,
    query: Query,
    console: &mut Console,
    mut visit: impl FnMut(&Line<'_>, &mut Console) -> Outcome,
) -> Outcome {
    let (mut journal, mut outcome) = (Journal::new(log, query)?, Ok(()));
    let _ = journal.read(log, &mut |line: &Line<'_>| {
        outcome = visit(line, console);
        if outcome.is_ok() { Continue(()) } else { Break(()) }
    })?;
    console.report_problems(&journal.problems);
    outcome
}

fn print_hex(line: &Line<'_>, look: &Presentation, console: &mut Console) -> Outcome {
    if look.is_table() {
        return Ok(crate::render::hex::write_table(console, line, look)?);
    }
    let mut listing = Listing::new(&[], look);
    crate::render::hex::rows(line).into_iter().try_for_each(|row| listing.push(console, || row, Vec::new))?;
    console.finish(listing, look, "")
}

fn verify_encoding(log: &Log, query: Query, console: &mut Console) -> Outcome {
    let mut same = 0_u64;
    read_once(log, query, console, |line, console| {
        match line.decoded {
            Ok(decoded) if decoded.to_bytes() == line.raw.value_bytes() => same += 1,
            Ok(decoded) => console.error(format!(
                "the {} at offset {} encodes to other bytes",
                decoded.record_type().name(),
                line.at.offset
            )),
            Err(_) => {}
        }
        Ok(())
    })?;
    Ok(writeln!(console, "{} encoded back to the same bytes", words::count(same, "record"))?)
}

struct Printer<'a> {
    console: &'a mut Console,
    look: &'a Presentation,
    listing: Listing,
    json: JsonLines,
    lists_batches: bool,
    /// The current batch, until one of its records is shown.
    unlisted_batch: Option<batches::Header>,
    hides_no_ops: bool,
    hidden: u64,
    limit: u64,
    written: io::Result<()>,
}

impl<'a> Printer<'a> {
    fn new(dump: &Dump, hides_no_ops: bool, look: &'a Presentation, console: &'a mut Console) -> Self {
        Self {
            console,
            look,
            listing: Listing::new(if dump.batches { batches::COLUMNS } else { records::COLUMNS }, look),
            json: JsonLines::new(&look.clock),
            lists_batches: dump.batches,
            unlisted_batch: None,
            hides_no_ops,
            hidden: 0,
            limit: dump.limit.unwrap_or(u64::MAX),
            written: Ok(()),
        }
    }

    fn print(&mut self, log: &Log, query: Query) -> Outcome<Journal> {
        let mut journal = Journal::new(log, query)?;
        if self.limit > 0 {
            let _ = journal.read(log, self)?;
        }
        Ok(journal)
    }

    /// Returns when the limit or the end of the range is reached.
    fn follow(&mut self, log: Log, mut query: Query) -> Outcome<Journal> {
        let mut feed = Feed::start(log, self.look)?;
        let mut journal = Journal::new(feed.log(), query.clone())?;
        while self.limit > 0 && journal.read_until(feed.log(), feed.last_offset(), self)?.is_continue() {
            self.listing.flush(self.console)?;
            feed.report(&std::mem::take(&mut journal.problems).first, self.console);
            if let Some(discontinuity) = feed.next(self.console)?.0.discontinuity {
                query.from = discontinuity.resumes_at();
                journal = Journal::new(feed.log(), query.clone())?;
            }
        }
        Ok(journal)
    }
}

impl Visitor for Printer<'_> {
    #[inline]
    fn batch(&mut self, batch: &Batch<'_>, place: Place, file: &SourceFile) {
        if self.lists_batches {
            self.unlisted_batch = Some(batches::Header::of(batch, place, file));
        }
    }

    #[inline(always)]
    fn line(&mut self, line: &Line<'_>) -> ControlFlow<()> {
        let look = self.look;
        if self.hides_no_ops && is_no_op(line) {
            self.hidden += 1;
            return Continue(());
        }
        let written = if self.lists_batches {
            let Some(header) = self.unlisted_batch.take() else { return Continue(()) };
            self.listing.push(self.console, || header.row(), || header.line(look))
        } else if matches!(look.format, Format::Json | Format::Jsonl) {
            self.listing.push_json(self.console, |json| self.json.write(line, json))
        } else {
            self.listing.push_with(
                self.console,
                |row| records::put_fields(line, row),
                |cells| records::add_cells(line, look, cells),
            )
        };
        if written.is_err() {
            self.written = written;
            return Break(());
        }
        if self.listing.count() < self.limit { Continue(()) } else { Break(()) }
    }
}
