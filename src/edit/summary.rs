//! Says in a few lines what a stretch of records does to the state.

use super::error::Result;
use crate::history::event;
use crate::state::{Change, Focus, Image, Kind, Observer, Problem, Replay};
use crate::storage::{Log, Mark, PointError};
use crate::wire::Offset;
use crate::words;

const NAMED: usize = 8;

#[derive(Debug, Clone, Default)]
pub struct Summary {
    groups: Vec<Group>,
}

#[derive(Debug, Clone)]
struct Group {
    /// `None` for records that cannot be applied.
    kind: Option<Kind>,
    event: &'static str,
    count: u64,
    /// Of the first few. A label never holds a value, so none holds a secret.
    labels: Vec<String>,
    has_more: bool,
}

impl Summary {
    /// Of the records of `log` from `from` on.
    pub fn of_tail(log: &Log, from: Offset) -> Result<Self> {
        let mut summary = Self::default();
        match Replay::at(log, from - 1, Focus::default()) {
            Ok(mut replay) => replay.advance(Offset::MAX, &mut summary)?,
            Err(PointError::Storage(error)) => return Err(error.into()),
            Err(_) => {}
        }
        Ok(summary)
    }

    /// Whether it holds more than elections.
    pub fn changes_state(&self) -> bool {
        self.groups.iter().any(|group| (group.kind, group.event) != (Some(Kind::Quorum), "elected"))
    }

    pub fn has(&self, kind: Kind, event: &str) -> bool {
        self.groups.iter().any(|group| (group.kind, group.event) == (Some(kind), event))
    }

    /// Such as `topic created: orders, clicks`.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.groups.iter().map(|Group { kind, event, count, labels, has_more }| {
            let what = format!("{} {}", kind.map_or("record", Kind::singular), event.replace('-', " "));
            let more = if *has_more { " and others" } else { "" };
            let times =
                if *count > labels.len() as u64 { format!(" ({})", words::count(count, "time")) } else { "".into() };
            match kind {
                Some(Kind::Quorum | Kind::ProducerIds | Kind::Migration) => format!("{what}{times}"),
                _ => format!("{what}{times}: {}{more}", labels.join(", ")),
            }
        })
    }

    fn add(&mut self, kind: Option<Kind>, event: &'static str, label: impl FnOnce() -> String) {
        let known = self.groups.iter().position(|group| (group.kind, group.event) == (kind, event));
        let index = known.unwrap_or_else(|| {
            self.groups.push(Group { kind, event, count: 0, labels: Vec::new(), has_more: false });
            self.groups.len() - 1
        });
        let group = &mut self.groups[index];
        group.count += 1;
        if let Some(label) = (!group.has_more).then(label).filter(|label| !group.labels.contains(label)) {
            group.has_more = group.labels.len() == NAMED;
            group.labels.extend((!group.has_more).then_some(label));
        }
    }
}

impl Observer for Summary {
    fn change(&mut self, _: Mark, change: Change<'_>, _: &Image) {
        self.add(Some(change.kind()), event::name(&change), || change.latest().label());
    }

    fn problem(&mut self, problem: &Problem) {
        match problem {
            Problem::Damage(_) => {}
            Problem::Undecodable { place, .. } => self.add(None, "not decoded", || format!("offset {}", place.offset)),
            Problem::Rejected { place, record_type, .. } => self.add(None, "not fitting the state", || {
                format!("{} at offset {}", record_type.short_name(), place.offset)
            }),
        }
    }
}
