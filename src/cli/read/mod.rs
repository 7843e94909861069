//! The commands that list records and state.

mod dump;
pub mod history;
mod show;
mod stats;
mod status;

use std::ops::ControlFlow;

use clap::builder::PossibleValue;
use clap::{Subcommand, ValueEnum};

use super::{Console, Outcome};
use crate::log::{DamageKind, Entry, Log, Segment};
use crate::state::Kind;
use crate::wire::Offset;

#[derive(Subcommand)]
pub enum Command {
    Status(status::Status),
    Dump(dump::Dump),
    Show(show::Show),
    History(history::History),
    Stats(stats::Stats),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        match self {
            Self::Status(command) => command.run(console),
            Self::Dump(command) => command.run(console),
            Self::Show(command) => command.run(console),
            Self::History(command) => command.run(console),
            Self::Stats(command) => command.run(console),
        }
    }
}

impl ValueEnum for Kind {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).alias(self.singular()))
    }
}

/// The log whose records to list. For a lone checkpoint that is the file's own batches, counted from 0.
fn records_of(log: Log, console: &mut Console) -> Outcome<Log> {
    let ([snapshot], [], false) = (&*log.snapshots, &*log.segments, log.is_whole) else { return Ok(log) };
    snapshot.scan(|entry| {
        if let Entry::Damage(damage) = entry
            && matches!(damage.kind, DamageKind::NoHeader | DamageKind::NoFooter)
        {
            console.error(damage);
        }
        ControlFlow::Continue(())
    })?;
    Ok(Log::of_segment(Segment { base_offset: Offset::ZERO, file: snapshot.file.clone() }, false))
}
