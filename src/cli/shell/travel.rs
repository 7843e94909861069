//! The commands that move through time or look across it.

use std::io::{self, Write};
use std::path::PathBuf;

use super::session::Session;
use crate::cli::args::RangeArgs;
use crate::cli::read::history::list_steps;
use crate::cli::{Console, Failure, Outcome};
use crate::history::{self, EventKind, Load, Step};
use crate::incident::{Purpose, Request, View};
use crate::log::{Mark, Point, Role};
use crate::render::{Cells, Format, Presentation, changes};
use crate::shell::{Direction, Scope};
use crate::state::{Change, Image, Kind, Observer};
use crate::wire::Offset;
use crate::words;

impl Session {
    pub fn seek(&mut self, typed: Option<&str>, console: &mut Console) -> Outcome {
        let Some(typed) = typed else {
            let here = self.cursor.here();
            let time = here.last.map(|last| format!(" {}", self.look.clock.rfc3339(last.timestamp)));
            return Ok(writeln!(console, "{}{}", self.offset_label(), time.unwrap_or_default())?);
        };
        self.prepare_to_read(console)?;
        let offset = self.offset_of(typed, Role::At)?;
        let left = self.cursor.here().offset();
        self.cursor.seek(offset)?;
        self.previous_offset = Some(left);
        console.report_replay(self.cursor.here());
        self.note_if_directory_is_gone(console);
        Ok(())
    }

    pub fn step(&mut self, direction: Direction, typed: &str, console: &mut Console) -> Outcome {
        self.prepare_to_read(console)?;
        let (glob, left) = (self.directory.glob(typed), self.cursor.here().offset());
        let scope = self.tree().scope(&glob)?;
        let (found, passed) = self.cursor.find_change(direction, &scope)?;
        console.report_problems(&passed);
        let Some(offset) = found else {
            let (side, other_way) =
                if direction == Direction::Forward { ("after", "prev") } else { ("before", "next") };
            let message = format!("{glob} does not change {side} {}", self.cursor.here().offset_in_words());
            let elsewhere = format!("`{other_way}` looks the other way, and `log` lists every change");
            let correction = if self.tree().holds(&glob) { None } else { self.tree().correction(&glob) };
            return Err(Failure::new(message, words::join(correction.into_iter().chain([elsewhere]), "; ")));
        };
        let look = self.presentation(Format::Table, console);
        let mut lines = StepLines { scope: &scope, look: &look, lines: Vec::new(), count: 0 };
        self.cursor.step_to(offset, &mut lines)?;
        self.previous_offset = Some(left);
        console.stop_watching();
        console.flush()?;
        // This is a note and not data, so that `next; cat` gives a script nothing but the JSON.
        let _ = lines.write(&mut io::stderr().lock());
        // Most records are inside a batch, and saying so at every step would drown the rest. The prompt marks it.
        if !self.cursor.here().problems.is_empty() {
            console.report_replay(self.cursor.here());
        }
        self.note_if_directory_is_gone(console);
        Ok(())
    }

    pub fn log(&mut self, typed: &str, range: &RangeArgs, format: Format, console: &mut Console) -> Outcome {
        self.prepare_to_read(console)?;
        let (log, glob, look) = (self.cursor.log(), self.directory.glob(typed), self.presentation(format, console));
        let scope = self.tree().scope(&glob)?;
        if format == Format::Csv && scope.only_kind().is_none() {
            let message = format!(
                "{glob} holds several kinds of thing with different columns, so one CSV file cannot hold them all"
            );
            return Err(Failure::new(message, "use -o jsonl, or a narrower path such as /topics/orders/0"));
        }
        let (from, through) = range.resolve(log, &look.clock)?;
        let is_wanted = &|change: &Change<'_>, image: &Image| scope.covers(change, image);
        let steps = history::Scope { kind: scope.only_kind(), is_wanted, focus: scope.focus(), from, through };
        let listing = list_steps(log, &steps, &mut (), &look, console)?;
        if listing.count() == 0 && range.from.is_none() && range.to.is_none() && !self.tree().holds(&glob) {
            return Err(self.tree().never_there(&glob).into());
        }
        console.finish(listing, &look, &format!("no changes of {glob} in this range"))
    }

    pub fn reload(&mut self, console: &mut Console) -> Outcome {
        let left = self.cursor.here().offset();
        let was_kept = self.cursor.reload()?;
        self.node.log = self.cursor.log().clone();
        self.find_nodes_again(console)?;
        let end = crate::log::point::last_state(self.cursor.log())?.map_or(Offset(-1), |last| last.offset);
        if !was_kept {
            console
                .warn(format!("the node has truncated or deleted the record at offset {left}, where this shell was"));
        }
        let here = self.cursor.here();
        console.note(match here.offset() {
            _ if here.log().unplaced_snapshot().is_some() => {
                "the source is one snapshot, so there is nothing new to read".into()
            }
            offset if offset == left && was_kept => format!("the log ends at offset {end}; still at offset {left}"),
            offset => format!("the log ends at offset {end}; now at offset {offset}"),
        });
        console.report_replay(self.cursor.here());
        self.note_if_directory_is_gone(console);
        Ok(())
    }

    /// `check` and its like look at more than the log. Only what is on a disk can have changed, or be opened twice.
    fn find_nodes_again(&mut self, console: &mut Console) -> Outcome {
        let is_stored = |path: &PathBuf| path.is_dir() || path.is_file();
        if self.node.log.path.is_dir() && self.source.sources.iter().all(is_stored) {
            self.nodes = self.source.find(console)?;
            self.share_interrupt();
        }
        Ok(())
    }

    /// For every command that goes back to the files.
    pub fn prepare_to_read(&mut self, console: &mut Console) -> Outcome {
        if self.cursor.was_truncated()? {
            console.warn("the node has truncated its log since this shell read it; reloading");
            self.reload(console)?;
        }
        console.watch(self.cursor.log());
        Ok(())
    }

    /// Takes a POINT, a distance from here, an incident, or `-` for the point before the last move.
    pub fn offset_of(&self, typed: &str, role: Role) -> Outcome<Offset> {
        if typed == "-" {
            return self
                .previous_offset
                .ok_or_else(|| Failure::new("there is no previous point", "seek a point first"));
        }
        let point = match typed.split_once("incident") {
            Some(("" | "--", id)) => self.start_of_incident(id)?,
            Some(("before:", id)) => self.start_of_incident(id)?.before(),
            _ => self.cursor.point(typed)?,
        };
        Ok(point.state_offset_as(role, self.cursor.log(), &self.look.clock.zone)?)
    }

    /// The offset that `timeline` lists for it.
    fn start_of_incident(&self, id: &str) -> Outcome<Point> {
        let no_such =
            || Failure::new("an incident is named by its number, as in `incident 10`", "`timeline` lists them");
        let id = id.trim_start_matches([' ', ':', '=']).parse().map_err(|_| no_such())?;
        let view =
            View::of(self.cursor.log(), Request { incident: Some(id), ..Request::default() }, Purpose::Overview)?;
        match view.focal().ok_or_else(no_such)?.start().offset {
            Offset::UNKNOWN => Ok(Point::END),
            offset => Ok(Point::at_offset(offset)),
        }
    }

    /// It stays the current directory, so that `next` can find its return.
    fn note_if_directory_is_gone(&self, console: &mut Console) {
        if !self.tree().holds(&self.directory.glob(".")) {
            console.note(format!("{} does not exist at this point", self.directory));
        }
    }
}

/// Collects what one record did, as the lines that `log` would give it.
struct StepLines<'a> {
    scope: &'a Scope,
    look: &'a Presentation,
    lines: Vec<Cells>,
    count: usize,
}

impl StepLines<'_> {
    const MOST_LINES: usize = 10;

    fn write(self, out: &mut dyn Write) -> io::Result<()> {
        changes::write_table(out, self.scope.only_kind(), self.lines, self.look)?;
        match self.count.saturating_sub(Self::MOST_LINES) {
            0 => Ok(()),
            more => writeln!(out, "and {} more", words::thousands(more)),
        }
    }
}

impl Observer for StepLines<'_> {
    fn change(&mut self, at: Mark, change: Change<'_>, image: &Image) {
        if !self.scope.covers(&change, image) {
            return;
        }
        self.count += 1;
        if self.count <= Self::MOST_LINES {
            let load = &if change.kind() == Kind::Brokers { Load::of(image) } else { Load::default() };
            let step = Step { at, event: EventKind::of(&change), change, grown_from: None, image, load };
            self.lines.push(changes::line(&step, self.scope.only_kind().is_none(), self.look));
        }
    }
}
