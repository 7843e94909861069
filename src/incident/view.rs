//! A timeline, and the part of it that was asked for.

use super::analyst::Analyst;
use super::{Detail, Event, Incident, Severity, Timeline};
use crate::advice::Advice;
use crate::render::Presentation;
use crate::state::{Focus, Observer, Replay, Selector, SelectorError, Sightings};
use crate::storage::{Log, PointError};
use crate::wire::Offset;
use crate::words;

/// How many events of each effect a table lists for one incident, unless all are asked for.
const EVENTS_LISTED: u64 = 20;

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub selector: Selector,
    /// Incidents that reach into this range are shown whole.
    pub from: Option<Offset>,
    pub through: Option<Offset>,
    /// The least that is shown.
    pub severity: Severity,
    pub incident: Option<usize>,
    /// Whether a table leaves nothing out. Machine formats never do.
    pub lists_all: bool,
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
        }
    }
}

pub struct View {
    pub timeline: Timeline,
    pub request: Request,
    /// At the log's end, with the damage that it met.
    pub replay: Replay,
    /// By index.
    is_shown: Vec<bool>,
}

impl View {
    /// Keeps the events that `look`'s format will print.
    pub fn of(log: &Log, request: Request, look: &Presentation) -> Result<Self, ExplainError> {
        let is_complete = request.lists_all || !look.is_table();
        let detail = match (request.incident, request.selector.names_topics()) {
            (_, true) if is_complete => Detail::Everything,
            (Some(_), _) | (_, true) => Detail::Samples(EVENTS_LISTED),
            _ if look.is_table() => Detail::SUMMARY,
            _ => Detail::Notable,
        };
        let needs_second_pass = is_complete && matches!(detail, Detail::Samples(_));
        let view = Self::with(log, request, detail, look, &mut ())?;
        // An incident's id is known only once all are found.
        let detail = match view
            .timeline
            .incidents
            .iter()
            .position(|it| needs_second_pass && Some(it.id) == view.request.incident)
        {
            Some(index) if view.timeline.incidents[index].members().is_empty() => Detail::Of(index),
            // A pattern's table lists its incidents, not their events.
            Some(_) if !look.is_table() => Detail::Notable,
            _ => return Ok(view),
        };
        let request = view.request.clone();
        drop(view);
        Self::with(log, request, detail, look, &mut ())
    }

    /// The whole log is read whatever is asked, so that an incident's id, cause and end do not depend on the question.
    /// `bystander` sees the same replay.
    pub fn with(
        log: &Log,
        request: Request,
        detail: Detail,
        look: &Presentation,
        bystander: &mut impl Observer,
    ) -> Result<Self, ExplainError> {
        let mut replay = Replay::from_start(log, Focus::Everything)?;
        let mut analyst = Analyst::new(&request.selector, detail, look);
        let mut sightings = (!request.selector.is_empty()).then(Sightings::default);
        replay.advance(Offset::MAX, &mut (&mut analyst, (&mut sightings, bystander))).map_err(PointError::from)?;
        sightings
            .map_or(Ok(()), |sightings| sightings.verify(&request.selector))
            .map_err(|error| ExplainError::unmatched(error, &replay))?;
        let timeline = analyst.finish(replay.last);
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
        Ok(Self { timeline, request, replay, is_shown })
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

    /// The events of the incidents shown, in order.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.timeline.events.iter().filter(|event| self.is_shown[event.incident as usize])
    }
}

impl Request {
    fn admits(&self, incident: &Incident, timeline: &Timeline) -> bool {
        let Selector { brokers, .. } = &self.selector;
        let pattern = incident.pattern.map(|pattern| timeline.incidents[pattern].id);
        self.incident.is_none_or(|id| pattern == Some(id))
            && self.from.is_none_or(|from| incident.last.offset >= from || incident.is_open())
            && self.through.is_none_or(|through| incident.first.offset <= through)
            && incident.severity() >= self.severity
            && (brokers.is_empty() || incident.nodes.iter().chain(&incident.elected).any(|node| brokers.contains(node)))
            && (!self.selector.names_topics() || incident.effects.total() > 0)
    }
}
