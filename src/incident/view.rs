//! A timeline, and the part of it that was asked for.

use std::ops::RangeInclusive;

use super::detector::Detector;
use super::recorder::SAMPLES;
use super::store::Store;
use super::{Detail, Event, Incident, Severity, Timeline};
use crate::advice::Advice;
use crate::log::{Log, PointError};
use crate::state::{Focus, Observer, Replay, SeenNames, Selector, SelectorError};
use crate::wire::Offset;
use crate::words;

/// A list of more events than this takes a second reading of the log, and no more memory.
const EVENTS_HELD: u32 = 250_000;

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub selector: Selector,
    /// Incidents that reach into this range are shown whole.
    pub from: Option<Offset>,
    pub through: Option<Offset>,
    /// The least that is shown.
    pub severity: Severity,
    pub incident: Option<usize>,
    /// Whether an overview leaves nothing out.
    pub lists_all: bool,
    /// Whether to keep a [`TopicIndex`](super::TopicIndex).
    pub indexes_topics: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum ExplainError {
    #[error(transparent)]
    Point(#[from] PointError),
    #[error(transparent)]
    Selector(#[from] SelectorError),
    #[error("{unmatched} in what is left of the log, which has lost {lost}")]
    PerhapsLost { unmatched: SelectorError, lost: String },
    #[error("there is no incident {wanted}; this log has {count}")]
    NoIncident { wanted: usize, count: usize },
    #[error("'{wanted}' matches several partitions: {matches}")]
    SeveralPartitions { wanted: String, matches: String },
    #[error("the node truncated its log while it was being read, so this list is incomplete")]
    Truncated,
}

impl ExplainError {
    /// What a selector names may have been created in a hole.
    pub(super) fn unmatched(unmatched: SelectorError, replay: &Replay) -> Self {
        match replay.holes.first() {
            Some(hole) => Self::PerhapsLost { unmatched, lost: words::offsets(hole.start, hole.end - 1) },
            None => unmatched.into(),
        }
    }
}

impl Advice for ExplainError {
    fn hint(&self) -> String {
        match self {
            Self::Point(error) => error.hint(),
            Self::Selector(error) => error.hint(),
            Self::PerhapsLost { .. } => "try another node's copy; `kraftlog check` locates the damage".into(),
            Self::NoIncident { .. } => "`kraftlog timeline --all` lists them with their ids".into(),
            Self::SeveralPartitions { .. } => "name one, or use `kraftlog timeline --partition` for them all".into(),
            Self::Truncated => "run the command again".into(),
        }
    }
}

/// What a view is read for, which decides the events that it keeps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Incidents, each with some of its events.
    Overview,
    /// Every event, in the order of the log.
    Events,
}

pub struct View {
    pub timeline: Timeline,
    pub request: Request,
    /// At the log's end, with the damage that it met.
    pub replay: Replay,
    /// By index.
    is_shown: Vec<bool>,
    detail: Detail,
}

impl View {
    pub fn of(log: &Log, request: Request, purpose: Purpose) -> Result<Self, ExplainError> {
        let is_overview = purpose == Purpose::Overview;
        let is_complete = request.lists_all || !is_overview;
        let detail = match (request.incident, request.selector.names_topics()) {
            (_, true) if is_complete => Detail::Everything,
            (Some(_), _) | (_, true) => Detail::Samples(SAMPLES),
            _ if is_overview => Detail::SUMMARY,
            _ => Detail::Notable,
        };
        // An overview groups events by incident, so it needs them all at once.
        let room = if is_overview { Store::UNBOUNDED } else { EVENTS_HELD };
        let view = Self::read(log, request, detail, room, &mut ())?;
        // An incident's id is known only once all are found, so listing one in full takes another reading.
        if !(is_complete && matches!(detail, Detail::Samples(_))) {
            return Ok(view);
        }
        let focal = view.timeline.incidents.iter().position(|incident| Some(incident.id) == view.request.incident);
        let detail = match focal {
            Some(index) if view.timeline.incidents[index].members().is_empty() => Detail::Of(index),
            // A pattern's overview lists its incidents, not their events.
            Some(_) if !is_overview => Detail::Notable,
            _ => return Ok(view),
        };
        let request = view.request.clone();
        drop(view);
        Self::read(log, request, detail, room, &mut ())
    }

    /// The whole log is read whatever is asked, so that an incident's id, cause and end do not depend on the question.
    /// `observer` sees the same replay.
    pub fn with(
        log: &Log,
        request: Request,
        detail: Detail,
        observer: &mut impl Observer,
    ) -> Result<Self, ExplainError> {
        Self::read(log, request, detail, Store::UNBOUNDED, observer)
    }

    fn read(
        log: &Log,
        request: Request,
        detail: Detail,
        room: u32,
        observer: &mut impl Observer,
    ) -> Result<Self, ExplainError> {
        let mut replay = Replay::from_start(log, Focus::Everything)?;
        let mut detector = Detector::new(&request.selector, detail, Store::new(room)).within(request.period());
        if request.indexes_topics {
            detector = detector.indexing_topics();
        }
        let mut seen_names = (!request.selector.is_empty()).then(SeenNames::default);
        replay.advance(Offset::MAX, &mut (&mut detector, (&mut seen_names, observer))).map_err(PointError::from)?;
        if let Some(seen_names) = seen_names {
            seen_names.verify(&request.selector).map_err(|error| ExplainError::unmatched(error, &replay))?;
        }
        let timeline = detector.finish(replay.last);
        let count = timeline.incidents.len();
        if let Some(wanted) = request.incident.filter(|wanted| !(1..=count).contains(wanted)) {
            return Err(ExplainError::NoIncident { wanted, count });
        }
        let admits = |incident: &Incident| request.admits(incident, &timeline);
        let is_shown = |incident: &Incident| match request.incident {
            Some(id) => incident.id == id || admits(incident),
            None => admits(incident) || timeline.members_of(incident).any(admits),
        };
        let is_shown = timeline.incidents.iter().map(is_shown).collect();
        Ok(Self { timeline, request, replay, is_shown, detail })
    }

    /// The one that was asked for by its id.
    pub fn focal(&self) -> Option<&Incident> {
        self.timeline.incidents.iter().find(|incident| Some(incident.id) == self.request.incident)
    }

    /// By id, patterns and their members alike.
    pub fn incidents(&self) -> Vec<&Incident> {
        let all = self.timeline.incidents.iter().zip(&self.is_shown);
        let mut shown: Vec<&Incident> = all.filter(|(_, is_shown)| **is_shown).map(|(incident, _)| incident).collect();
        shown.sort_by_key(|incident| incident.id);
        shown
    }

    /// Whether the request leaves out any incident or effect.
    pub fn is_filtered(&self) -> bool {
        self.is_shown.contains(&false) || self.request.selector.names_topics()
    }

    pub fn members<'a>(&'a self, pattern: &'a Incident) -> impl Iterator<Item = &'a Incident> {
        pattern.members().iter().filter(|index| self.is_shown[**index]).map(|index| &self.timeline.incidents[*index])
    }

    /// The events of the incidents shown, in order, as far as they are held.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.timeline.events.iter().filter(|event| self.is_shown[event.incident as usize])
    }

    /// Visits all of those events, and reads the log again if they were too many to hold.
    pub fn for_each_event<E: From<ExplainError>>(
        &self,
        mut visit: impl FnMut(&Event) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(overflow) = &self.timeline.overflow else { return self.events().try_for_each(visit) };
        let mut replay = Replay::from_start(self.replay.log(), Focus::Everything).map_err(ExplainError::from)?;
        let mut detector = Detector::new(&self.request.selector, self.detail, Store::after(overflow));
        // A running node has written on. In a damaged log, though, the last offset need not be the highest.
        let through = if self.replay.problems.is_empty() { self.replay.offset() } else { Offset::MAX };
        let (mut left, mut is_at_end) = (overflow.count as usize, false);
        while !is_at_end {
            replay.advance(through, &mut detector).map_err(|error| ExplainError::Point(error.into()))?;
            is_at_end = !detector.is_done();
            for event in detector.store().take(is_at_end).take(left) {
                left -= 1;
                // The second reading met an incident or a topic that the first did not.
                let is_new_topic = event.topic().is_some_and(|topic| topic as usize >= self.timeline.topics.len());
                if is_new_topic || event.incident as usize >= self.is_shown.len() {
                    return Err(ExplainError::Truncated.into());
                }
                if self.is_shown[event.incident as usize] {
                    visit(&event)?;
                }
            }
        }
        if left == 0 { Ok(()) } else { Err(ExplainError::Truncated.into()) }
    }
}

impl Request {
    pub fn period(&self) -> RangeInclusive<Offset> {
        self.from.unwrap_or(Offset::MIN)..=self.through.unwrap_or(Offset::MAX)
    }

    /// Whether the incident reaches into the period.
    pub fn overlaps(&self, incident: &Incident) -> bool {
        self.from.is_none_or(|from| incident.last.offset >= from || incident.is_open())
            && self.through.is_none_or(|through| incident.first.offset <= through)
    }

    fn admits(&self, incident: &Incident, timeline: &Timeline) -> bool {
        let brokers = &self.selector.brokers;
        let pattern = incident.pattern.map(|pattern| timeline.incidents[pattern].id);
        self.incident.is_none_or(|id| pattern == Some(id))
            && self.overlaps(incident)
            && incident.severity() >= self.severity
            && (brokers.is_empty() || incident.nodes.iter().chain(&incident.elected).any(|node| brokers.contains(node)))
            && (!self.selector.names_topics() || incident.effects.total() > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{OpenOptions, find_nodes};

    fn listed(log: &Log, room: u32) -> Vec<String> {
        let view = View::read(log, Request::default(), Detail::Everything, room, &mut ()).unwrap();
        assert_eq!(view.timeline.overflow.is_some(), room != Store::UNBOUNDED);
        let mut events = Vec::new();
        let visit = |event: &Event| {
            events.push(format!("{event:?}"));
            Ok::<_, ExplainError>(())
        };
        view.for_each_event(visit).unwrap();
        events
    }

    #[test]
    fn a_list_is_the_same_however_few_events_are_held() {
        for name in ["incident/node-1", "incident/node-15", "elr/node-1", "migration-3.9/node-1"] {
            let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name);
            let log = find_nodes(&[path], OpenOptions::default()).unwrap().remove(0).log;
            let whole = listed(&log, Store::UNBOUNDED);
            for room in [0, 1, 2, 3, 7, 12] {
                assert_eq!(listed(&log, room), whole, "{name}, with room for {room}");
            }
        }
    }
}
