//! `kraftlog history`.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::LazyLock;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use crate::cli::args::{ListOutputArgs, PrincipalArgs, RangeArgs, SelectorArgs, SourceArgs};
use crate::cli::{Console, Failure, Outcome, follow};
use crate::history::{Scope, Trace, rows};
use crate::log::Log;
use crate::render::{Format, Listing, Presentation, RowWriter, changes};
use crate::row::{Fields, Row};
use crate::state::{Focus, Kind, Observer, SeenNames};

/// List every change to brokers, topics or another kind of thing, with the old and new values
///
/// The history starts at the earliest state that can be rebuilt. If that state comes from a snapshot, everything in the
/// snapshot is listed first, with the event `baseline`.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog history brokers /var/lib/kafka/data --broker 14
  kraftlog history partitions /var/lib/kafka/data --partition orders-3
  kraftlog history configs /var/lib/kafka/data --from end-2h
  kraftlog history all /var/lib/kafka/data --topic orders
  kraftlog history brokers kafka://c1:9093 --from end --follow
  kraftlog history partitions /var/lib/kafka/data -o jsonl | jq 'select(.election == \"unclean\")'")]
pub struct History {
    /// The kind of thing whose changes to list. The singular, such as `topic`, works too
    kind: Kinds,

    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    range: RangeArgs,

    #[command(flatten)]
    selector: SelectorArgs,

    #[command(flatten)]
    principals: PrincipalArgs,

    /// Keep printing as the log grows, and warn when the leader falls silent
    #[arg(short, long, conflicts_with = "to")]
    follow: bool,

    #[command(flatten)]
    output: ListOutputArgs,
}

/// One kind, or `None` for all.
#[derive(Clone, Copy)]
struct Kinds(Option<Kind>);

impl ValueEnum for Kinds {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Kinds>> =
            LazyLock::new(|| Kind::ALL.map(Some).into_iter().chain([None]).map(Kinds).collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        self.0.map_or(Some(PossibleValue::new("all")), |kind| kind.to_possible_value())
    }
}

impl History {
    pub fn run(self, console: &mut Console) -> Outcome {
        let (look, selector) = (self.output.presentation(console), self.selector.selector());
        let Kinds(kind) = self.kind;
        match kind {
            Some(kind) => selector.check_applies_to(kind)?,
            None if look.format == Format::Csv => {
                return Err(Failure::new(
                    "each kind has different columns, so one CSV file cannot hold them all",
                    "use -o jsonl, or name a kind",
                ));
            }
            None => {}
        }
        self.principals.check_applies_to(kind)?;
        if self.follow {
            follow::check_format(&look)?;
        }
        let node = self.source.open(console)?;
        let (from, through) = self.range.resolve(&node.log, &look.clock)?;
        let needs_partitions =
            !selector.is_empty() || matches!(kind, None | Some(Kind::Brokers | Kind::Topics | Kind::Partitions));
        let scope = Scope {
            kind,
            is_wanted: &|change, image| {
                selector.covers_change(change, image)
                    && (self.principals.is_empty() || self.principals.admits(&change.latest()))
            },
            focus: if needs_partitions { selector.focus() } else { Focus::NoPartitions },
            from,
            through,
        };
        // An ACL can be for a topic that does not exist.
        let must_match = !selector.is_empty() && kind != Some(Kind::Acls);
        if self.follow {
            return follow::history::follow(node, scope, must_match.then_some(&selector), &look, console);
        }
        let mut seen_names = must_match.then(SeenNames::default);
        let listing = list_steps(&node.log, &scope, &mut seen_names, &look, console)?;
        if let Some(seen_names) = seen_names {
            seen_names.verify(&selector)?;
        }
        console.finish(listing, &look, &format!("no changes of {} in this range", kind.map_or("any kind", Kind::name)))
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
    let (mut listing, mut trace) = (Listing::new(&changes::columns(scope.kind), look), Trace::start(log, scope)?);
    list_next_steps(&mut trace, scope, bystander, &Row::default(), &mut listing, look, console)?;
    // A history may end anywhere; only a state can be one that was never published.
    trace.replay.is_inside_batch = false;
    listing.write_held(console)?;
    console.report_replay(&trace.replay);
    Ok(listing)
}

/// Adds the steps from where `trace` stands to the end of `scope`. Each row ends with the keys of `suffix`.
pub fn list_next_steps(
    trace: &mut Trace,
    scope: &Scope<'_>,
    bystander: &mut impl Observer,
    suffix: &Row<'_>,
    listing: &mut Listing,
    look: &Presentation,
    console: &mut Console,
) -> Outcome {
    let mut written = Ok(());
    trace.advance(scope, bystander, &mut |step| {
        if look.is_table() && changes::is_formality(step) {
            return Continue(());
        }
        let is_mixed = scope.kind.is_none();
        let put_fields = |row: &mut RowWriter| {
            if is_mixed {
                row.put("kind", step.change.kind().singular());
            }
            rows::put_step(step, row);
            if !suffix.0.is_empty() {
                row.put_all(suffix.clone());
            }
        };
        written = listing.push_with(console, put_fields, |cells| changes::add_cells(step, is_mixed, look, cells));
        if written.is_ok() { Continue(()) } else { Break(()) }
    })?;
    Ok(written?)
}
