//! `kraftlog diff`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::cli::args::{ListOutputArgs, POINT_HELP, SelectorArgs, SourceArgs, point};
use crate::cli::failure::FOUND_ERRORS;
use crate::cli::questions::export::{ChangeForm, write_changes};
use crate::cli::{Console, Outcome};
use crate::export::{Form, Request};
use crate::log::{Log, Point, Role};
use crate::render::diff::{self, COLUMNS, Tally};
use crate::render::{Listing, Presentation};
use crate::state::Sides;
use crate::state::{Change, Difference, Focus, Image, Kind, Replay, SeenNames};
use crate::wire::Offset;
use crate::words;

/// Show what was added, removed and changed between two points, or two sources
///
/// It compares only the two states. If something was changed and then changed back, it does not show here, but
/// `history` lists every step. If the two sources are different clusters, topics are matched by their names and ACLs by
/// what they say. Ids and epochs are then ignored.
///
/// With --as it writes what takes the first state to the second. So to undo a mistake, give the later point as --from.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog diff /var/lib/kafka/data --from end-1h
  kraftlog diff /var/lib/kafka/data --from before:285 --to 331 --topic orders
  kraftlog diff /var/lib/kafka/data --from 2026-12-24 --kind configs,acls
  kraftlog diff backup.tar.gz --against /var/lib/kafka/data --summary
  kraftlog diff /var/lib/kafka/data --from end --to end-1h --as commands > undo.sh")]
pub struct Diff {
    #[command(flatten)]
    source: SourceArgs,

    /// The point of the first state [default: start, or with --against, end]
    #[arg(long, value_name = "POINT", value_parser = point, long_help = format!("The point of the first state [default: start, or with --against, end]\n\n{POINT_HELP}"))]
    from: Option<Point>,

    /// The point of the second state; a date includes that day
    #[arg(long, value_name = "POINT", value_parser = point, default_value = "end")]
    to: Point,

    /// Take the second state from this source
    #[arg(long, value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    against: Option<PathBuf>,

    /// Which of several nodes in --against to read [default: the most advanced copy]
    #[arg(long, value_name = "ID|PATH", requires = "against")]
    against_node: Option<String>,

    /// Only these kinds of thing; repeatable
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    kind: Vec<Kind>,

    /// Only count the differences
    #[arg(long, conflicts_with = "output")]
    summary: bool,

    /// Write what takes the first state to the second, in this form
    #[arg(long = "as", value_name = "FORM", conflicts_with_all = ["output", "summary"])]
    form: Option<ChangeForm>,

    /// Exit 1 if anything differs, as git does
    #[arg(long)]
    exit_code: bool,

    #[command(flatten)]
    selector: SelectorArgs,

    #[command(flatten)]
    output: ListOutputArgs,
}

impl Diff {
    pub fn run(mut self, console: &mut Console) -> Outcome {
        let (look, selector) = (self.output.presentation(console), self.selector.selector());
        if let Some(form) = self.form {
            self.kind = Form::from(form).kinds(&self.kind)?;
        }
        if let [kind] = self.kind[..] {
            selector.check_applies_to(kind)?;
        }
        let first = self.source.open(console)?;
        let default_from = if self.against.is_some() { Point::END } else { Point::START };
        let from = self.from.unwrap_or(default_from).state_offset_as(Role::From, &first.log, &look.clock.zone)?;
        let from = self.state(&first.log, from, None, console)?;
        let second = match self.against.clone() {
            Some(source) => {
                let (sources, node) = (vec![source], self.against_node.clone());
                Some(SourceArgs { sources, node, ..self.source.clone() }.open(console)?)
            }
            None => None,
        };
        let (second, earlier) = second.as_ref().map_or((&first, Some(&from)), |second| (second, None));
        console.watch(&second.log);
        let to = self.to.state_offset_as(Role::To, &second.log, &look.clock.zone)?;
        let to = self.state(&second.log, to, earlier, console)?;
        if !selector.is_empty() {
            let mut seen_names = SeenNames::of(from.image());
            seen_names.add_image(to.image());
            seen_names.verify(&selector)?;
        }
        let is_one_cluster = first.cluster_id().zip(second.cluster_id()).is_none_or(|(first, second)| first == second);
        if look.is_table() {
            console.note(format!("from {} to {}", place(&from, &look), place(&to, &look)));
        }
        if !is_one_cluster {
            console.note("these are two clusters, so topics are matched by name, and ids and epochs are ignored");
        }
        let sides = Sides { from: from.image(), to: to.image(), is_one_cluster };
        let is_wanted =
            |change: &Change<'_>, image: &Image| self.wants(change.kind()) && selector.covers_change(change, image);
        // The first difference ends the comparison.
        let mut stop_at_first = |it: Difference<'_>| if is_wanted(&it.change, it.image) { Err(()) } else { Ok(()) };
        if self.exit_code && sides.compare(&mut stop_at_first).is_err() {
            console.raise_status(FOUND_ERRORS);
        }
        let Some(form) = self.form else {
            let write = if self.summary { count } else { print };
            return write(sides, &is_wanted, &look, console);
        };

        // An undo is for the cluster as it is now, whose ISRs and topics may have changed again.
        let is_undo = self.against.is_none() && to.offset() < from.offset();
        let mut end = None;
        if is_undo && self.from != Some(Point::END) {
            end = Some(self.state(&first.log, Offset::MAX, Some(&from), console)?);
        } else if self.against.is_none() && !is_undo {
            console.note("this makes the changes again; to undo them, swap --from and --to");
        }
        let request = Request {
            form: form.into(),
            secrets: look.secrets,
            present: end.as_ref().unwrap_or(&from).image(),
            is_present_known: true,
            goal: to.image(),
            undone: end.is_some().then(|| from.image()),
            is_one_cluster,
            is_wanted: &is_wanted,
        };
        let (from, to) = (place(&from, &look), place(&to, &look));
        let title = format!("Written by kraftlog, to go from the metadata at {from} to the metadata at {to}.");
        write_changes(request, &self.kind, &title, console)
    }

    /// `other` is a state of the same log, from which the replay goes on if that is the shortest way.
    fn state(&self, log: &Log, offset: Offset, other: Option<&Replay>, console: &mut Console) -> Outcome<Replay> {
        let is_on_the_way = |other: &&Replay| {
            let between = other.offset() + 1..=offset;
            !between.is_empty() && !log.snapshots.iter().any(|snapshot| between.contains(&snapshot.last_offset()))
        };
        let mut replay = match other.filter(is_on_the_way) {
            Some(earlier) => earlier.clone(),
            None => self.start_near(log, offset)?,
        };
        replay.advance(offset, &mut ())?;
        // The default start is inside the log's first batch, which is nothing to warn of.
        replay.is_inside_batch &= offset != Offset::ZERO;
        console.report_replay(&replay);
        Ok(replay)
    }

    fn start_near(&self, log: &Log, offset: Offset) -> Outcome<Replay> {
        let selector = self.selector.selector();
        let needs_partitions = !selector.is_empty() || self.wants(Kind::Topics) || self.wants(Kind::Partitions);
        let replay = Replay::near(log, offset, if needs_partitions { selector.focus() } else { Focus::NoPartitions })?;
        // A snapshot does not say who leads.
        Ok(if selector.is_empty() && self.wants(Kind::Quorum) { replay.verifying_earlier_segments() } else { replay })
    }

    fn wants(&self, kind: Kind) -> bool {
        self.kind.is_empty() || self.kind.contains(&kind)
    }
}

pub fn place(replay: &Replay, look: &Presentation) -> String {
    let Some(last) = replay.last else { return "the empty state".into() };
    format!("{} ({})", replay.offset_in_words(), look.clock.full(last.timestamp))
}

/// Lists the differences that `is_wanted` accepts.
pub fn print(
    sides: Sides<'_>,
    is_wanted: &dyn Fn(&Change<'_>, &Image) -> bool,
    look: &Presentation,
    console: &mut Console,
) -> Outcome {
    let (mut listing, mut round_trips) = (Listing::new(COLUMNS, look), 0);
    sides.compare(&mut |difference| match is_wanted(&difference.change, difference.image) {
        true if look.is_table() && difference.is_round_trip() => {
            round_trips += 1;
            Ok(())
        }
        true => listing.push(console, || diff::row(&difference), || diff::line(&difference, look)),
        false => Ok(()),
    })?;
    console.finish(listing, look, if round_trips > 0 { "no differences but epochs" } else { "no differences" })?;
    if round_trips > 0 {
        let partitions = words::count(round_trips, "partition");
        console
            .note(format!("{partitions} changed and then changed back, so only the epochs differ; -o json lists them"));
    }
    Ok(())
}

/// Counts the differences that `is_wanted` accepts.
pub fn count(
    sides: Sides<'_>,
    is_wanted: &dyn Fn(&Change<'_>, &Image) -> bool,
    look: &Presentation,
    console: &mut Console,
) -> Outcome {
    let mut tally = Tally::default();
    sides.compare::<std::io::Error>(&mut |difference| {
        if is_wanted(&difference.change, difference.image) {
            tally.add(&difference);
        }
        Ok(())
    })?;
    if tally.is_empty() {
        console.note("no differences");
    }
    Ok(tally.write(console, look)?)
}
