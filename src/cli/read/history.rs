//! `kraftlog history`.

use std::ops::ControlFlow::{Break, Continue};

use clap::Args;

use crate::cli::args::{OutputArgs, RangeArgs, SelectorArgs, SourceArgs};
use crate::cli::{Console, Outcome};
use crate::history::{Scope, rows, trace};
use crate::log::Log;
use crate::render::{Listing, Presentation, changes};
use crate::row::row;
use crate::state::{Focus, Kind, Observer, SeenNames};

/// List every change of one kind of thing, with before and after
///
/// The history starts at the earliest state that can be rebuilt. When that is a snapshot, what it holds comes first,
/// as `baseline` rows.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog history brokers /var/lib/kafka/data --broker 14
  kraftlog history partitions /var/lib/kafka/data --partition orders-3
  kraftlog history configs /var/lib/kafka/data --from end-2h
  kraftlog history partitions /var/lib/kafka/data -o jsonl | jq 'select(.election == \"unclean\")'")]
pub struct History {
    /// Whose history to list; singulars work too
    kind: Kind,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    range: RangeArgs,

    #[command(flatten)]
    selector: SelectorArgs,

    #[command(flatten)]
    output: OutputArgs,
}

impl History {
    pub fn run(self, console: &mut Console) -> Outcome {
        let (look, selector) = (self.output.presentation(console), self.selector.selector());
        selector.check_applies_to(self.kind)?;
        let log = self.source.open(console)?.log;
        let (from, through) = self.range.resolve(&log, &look.clock)?;
        let needs_partitions =
            !selector.is_empty() || matches!(self.kind, Kind::Brokers | Kind::Topics | Kind::Partitions);
        let focus = if needs_partitions { selector.focus() } else { Focus::NoPartitions };
        let scope = Scope {
            kind: Some(self.kind),
            is_wanted: &|change, image| selector.covers_change(change, image),
            focus,
            from,
            through,
        };
        let mut seen_names = (!selector.is_empty()).then(SeenNames::default);
        let listing = list_steps(&log, &scope, &mut seen_names, &look, console)?;
        seen_names.map_or(Ok(()), |seen_names| seen_names.verify(&selector))?;
        console.finish(listing, &look, &format!("no changes of {} in this range", self.kind.name()))
    }
}

/// Streams the steps in `scope` and reports any damage. The caller finishes the listing, with [`Console::finish`].
pub fn list_steps(
    log: &Log,
    scope: &Scope<'_>,
    bystander: &mut impl Observer,
    look: &Presentation,
    console: &mut Console,
) -> Outcome<Listing> {
    let (mut listing, mut written) = (Listing::new(&changes::columns(scope.kind), look), Ok(()));
    let mut replay = trace(log, scope, bystander, &mut |step| {
        if look.is_table() && changes::is_formality(step) {
            return Continue(());
        }
        let row = || match scope.kind {
            Some(_) => rows::of_step(step),
            None => row! { "kind": step.change.kind().singular() }.and(rows::of_step(step)),
        };
        written = listing.push(console, row, || changes::line(step, scope.kind.is_none(), look));
        if written.is_ok() { Continue(()) } else { Break(()) }
    })?;
    written?;
    // A history may end anywhere; only a state can be one that was never published.
    replay.is_inside_batch = false;
    listing.write_held(console)?;
    console.report_replay(&replay);
    Ok(listing)
}
