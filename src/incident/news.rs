//! The part of a timeline that a follower has not been told yet.

use super::{Event, Incident, Moment, View};
use crate::wire::Offset;

/// What began or ended after one offset, up to and including another.
#[derive(Debug, Clone, Copy)]
pub struct News {
    pub after: Offset,
    pub through: Offset,
}

impl News {
    pub const ALL: Self = Self { after: Offset::MIN, through: Offset::MAX };

    /// An incident is news whenever it has a new record.
    pub fn has_incident(&self, incident: &Incident) -> bool {
        incident.first.offset <= self.through && incident.last.offset > self.after
    }

    pub fn has_event(&self, event: &Event) -> bool {
        self.has_span(event.at, event.end.map(|(end, _)| end))
    }

    pub fn has_span(&self, start: Moment, end: Option<Moment>) -> bool {
        let is_new = |moment: Moment| self.after < moment.offset && moment.offset <= self.through;
        is_new(start) || end.is_some_and(is_new)
    }

    /// The offset after which the next news begins. The events of an open transaction appear only when it commits.
    pub fn told_through(&self, view: &View) -> Offset {
        view.replay.open_transaction().map_or(self.through, |began| self.through.min(began.offset - 1))
    }
}
