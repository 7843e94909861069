//! `kraftlog produce`.

use std::fs::File;
use std::io::{self, BufReader, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint, value_parser};

use super::plan::{ApplyArgs, BackupArgs, busy};
use crate::cli::{Console, Failure, Outcome};
use crate::edit::produce::{self, BATCH_RECORDS, Options, SEGMENT_BYTES};
use crate::edit::targets_in;
use crate::source::rows_for_produce;
use crate::wire::Timestamp;

/// Append records from JSON lines to stopped nodes
///
/// Each line, or row, is one record. You can give the rows that `dump -o jsonl` and `show records -o jsonl` print, or
/// write shorter ones by hand. Every row is tried on the state first, and if one is bad, nothing is written. Give the
/// directory of every voter.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog produce --template partition
  kraftlog produce node-1 node-2 node-3 --input edit.jsonl --apply
  kraftlog dump old-node -o jsonl --show-secrets | kraftlog produce new-node --apply")]
pub struct Produce {
    /// The nodes' directories or server.properties files, or a folder of them
    #[arg(value_name = "SOURCE", required_unless_present = "template", value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    /// The file with the rows, one JSON object on each line [default: standard input]
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,

    /// Print an example row of a type, or of `all`, and exit
    #[arg(long, value_name = "TYPE", exclusive = true)]
    template: Option<String>,

    /// Also write Raft's control records, and raise the epoch wherever the rows do
    #[arg(long)]
    with_control: bool,

    /// Write even records that would stop Kafka, and values that say [redacted]
    #[arg(long)]
    unchecked: bool,

    /// Write although some voters were not given. This edit, or records that those voters commit, can then be lost
    #[arg(long)]
    risk_fork: bool,

    /// The time of every batch, in RFC 3339 or epoch milliseconds [default: the row's, or now]
    #[arg(long, value_name = "TIME", value_parser = timestamp)]
    timestamp: Option<Timestamp>,

    /// Derive new ids and salts from this number, so that a run can be repeated
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Put this many rows in a batch, unless the rows say which batch they are in [default: all, in a transaction if
    /// they do not fit one batch]
    #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(1..=i64::from(BATCH_RECORDS)))]
    batch_records: Option<i32>,

    /// Start a new segment at this size [default: 1 GiB]
    #[arg(long, value_name = "BYTES", value_parser = value_parser!(u32).range(1..=SEGMENT_BYTES as i64))]
    segment_bytes: Option<u32>,

    #[command(flatten)]
    backup: BackupArgs,

    #[command(flatten)]
    apply: ApplyArgs,
}

impl Produce {
    pub fn run(self, console: &mut Console) -> Outcome {
        const READ_BYTES: usize = 256 << 10;
        if let Some(name) = &self.template {
            return produce::template(name)?.iter().try_for_each(|row| Ok(writeln!(console, "{row}")?));
        }
        let options = Options {
            with_control: self.with_control,
            unchecked: self.unchecked,
            risks_fork: self.risk_fork,
            timestamp: self.timestamp,
            seed: self.seed,
            batch_records: self.batch_records,
            segment_bytes: self.segment_bytes.map(|bytes| bytes as usize),
        };
        let targets = busy("opening", || targets_in(&self.sources, self.backup.dir()))?;
        let file = self.input.as_deref().filter(|path| *path != Path::new("-"));
        let input = BufReader::with_capacity(READ_BYTES, open(file)?);
        let plan = || {
            let unreadable = |error| Failure::new(format!("cannot read the input: {error}"), "check --input");
            let rows = rows_for_produce(input, options.with_control).map_err(unreadable)?;
            produce::plan(targets, rows, options).map_err(Failure::from)
        };
        let plan = if file.is_none() && io::stdin().is_terminal() {
            console.note("reading rows from the terminal; Ctrl-D ends them");
            plan()
        } else {
            busy("planning", plan)
        };
        self.apply.conclude(plan?, false, self.backup.dir(), console)
    }
}

fn open(file: Option<&Path>) -> Outcome<Box<dyn Read>> {
    let Some(path) = file else { return Ok(Box::new(io::stdin())) };
    match File::open(path) {
        Ok(file) => Ok(Box::new(file)),
        Err(error) => Err(Failure::new(format!("cannot read {}: {error}", path.display()), "check --input")),
    }
}

fn timestamp(text: &str) -> Result<Timestamp, &'static str> {
    let written_out = || text.parse::<jiff::Timestamp>().ok().map(|time| time.as_millisecond());
    let time = text.strip_prefix('@').unwrap_or(text).parse().ok().or_else(written_out);
    time.filter(|time| *time >= 0)
        .map(Timestamp)
        .ok_or("give a time such as 2026-12-25T05:46:56Z, or milliseconds since 1970")
}
