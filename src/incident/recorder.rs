//! The timeline while it is written: opens incidents, counts every effect, and keeps as many events as were asked for.

use foldhash::HashMap;

use super::effects::Spans;
use super::length::BlindSpot;
use super::spans::{Entry, OpenSpan};
use super::store::Store;
use super::{Cause, Effect, Ending, Event, Family, Incident, Length, Moment, Note, Timeline, What};
use crate::wire::Offset;

/// Changes of one family that are further apart than this are separate incidents.
const BURST_GAP_MS: i64 = 60_000;

/// How many events of each effect stand for an incident where not all can.
pub const SAMPLES: u64 = 20;

/// A routine incident with no more events than this names each.
pub const NAMED_EVENTS: u64 = 4;

/// Which events to keep. All are counted.
#[derive(Debug, Clone, Copy)]
pub enum Detail {
    /// The first so many of each effect in each incident.
    Samples(u64),
    /// All but the replicas that leave an ISR, which are most of a busy log.
    Notable,
    Everything,
    /// All of the incident at this index.
    Of(usize),
}

impl Detail {
    /// Enough for the summary of a small incident to name its events.
    pub const SUMMARY: Self = Self::Samples(NAMED_EVENTS);

    #[inline]
    fn keeps(&self, incident: usize, effect: Effect, count: u64) -> bool {
        match self {
            Self::Samples(limit) => count <= *limit,
            Self::Notable => effect != Effect::OutOfSync,
            Self::Everything => true,
            Self::Of(wanted) => *wanted == incident,
        }
    }
}

pub struct Recorder {
    pub timeline: Timeline,
    pub store: Store,
    pub last_failover: Option<usize>,
    /// The end and the length of the latest silence of the controllers.
    pub last_silence: Option<(Moment, i64)>,
    /// The end of the latest blind spot.
    blind_through: Offset,
    detail: Detail,
    /// False if only some topics are selected.
    covers_nodes: bool,
    /// The routine incidents that can still grow, each with the time of its latest change.
    bursts: HashMap<Family, (usize, Moment)>,
}

impl std::ops::Index<usize> for Recorder {
    type Output = Incident;

    #[inline]
    fn index(&self, incident: usize) -> &Incident {
        &self.timeline.incidents[incident]
    }
}

impl std::ops::IndexMut<usize> for Recorder {
    #[inline]
    fn index_mut(&mut self, incident: usize) -> &mut Incident {
        &mut self.timeline.incidents[incident]
    }
}

impl Recorder {
    pub fn new(detail: Detail, store: Store, covers_nodes: bool) -> Self {
        let (timeline, bursts) = Default::default();
        Self {
            timeline,
            store,
            last_failover: None,
            last_silence: None,
            blind_through: Offset::MIN,
            detail,
            covers_nodes,
            bursts,
        }
    }

    pub fn into_timeline(self) -> Timeline {
        let (events, overflow) = self.store.finish();
        Timeline { events, overflow, ..self.timeline }
    }

    pub fn open(&mut self, cause: Cause, at: Moment) -> usize {
        // What follows trouble may be the answer to it, and must not be listed before it.
        if !matches!(cause, Cause::Routine(_)) {
            self.bursts.clear();
        }
        let index = self.timeline.incidents.len();
        self.timeline.incidents.push(Incident::new(index, cause, at));
        index
    }

    pub fn add_blind_spot(&mut self, spot: BlindSpot) {
        self.blind_through = spot.through;
        self.timeline.blind_spots.push(spot);
    }

    #[inline]
    pub fn index_topic(&mut self, incident: usize, topic: u32) {
        if let Some(index) = &mut self.timeline.topic_index {
            index.add(incident, topic);
        }
    }

    /// The incident for a routine change.
    pub fn routine(&mut self, family: Family, at: Moment) -> usize {
        let incident = self.burst(family, at).unwrap_or_else(|| self.open(Cause::Routine(family), at));
        self.bursts.insert(family, (incident, at));
        incident
    }

    /// The cluster's creation, while nothing else has happened since.
    pub fn creation(&self, at: Moment) -> Option<usize> {
        self.burst(Family::Creation, at).filter(|incident| incident + 1 == self.timeline.incidents.len())
    }

    fn burst(&self, family: Family, at: Moment) -> Option<usize> {
        self.bursts.get(&family).filter(|(_, latest)| at.since(*latest) <= BURST_GAP_MS).map(|(incident, _)| *incident)
    }

    #[inline]
    pub fn touch(&mut self, incident: usize, at: Moment) -> &mut Incident {
        let incident = &mut self[incident];
        if at.offset > incident.last.offset {
            incident.last = at;
        }
        incident
    }

    #[inline(always)]
    pub fn enter(
        &mut self,
        incident: usize,
        effect: Effect,
        at: Moment,
        is_selected: bool,
        what: impl FnOnce() -> What,
    ) -> Entry {
        let effects = &mut self.touch(incident, at).effects;
        if !is_selected {
            return Entry::UNSELECTED;
        }
        effects.add(effect);
        let count = effects.count(effect);
        if !self.detail.keeps(incident, effect, count) {
            return Entry::ONLY_COUNTED;
        }
        let event = || Event { incident: incident as u32, effect, at, end: None, what: what() };
        let (number, index) = self.store.add(count <= SAMPLES, event);
        self[incident].events.extend(index);
        Entry(number)
    }

    /// Whether the incident's next event with this effect will be kept, and not only counted.
    pub fn keeps_next(&self, incident: usize, effect: Effect) -> bool {
        self.detail.keeps(incident, effect, self[incident].effects.count(effect) + 1)
    }

    /// Enters what happened to a broker or controller.
    pub fn note(&mut self, incident: usize, effect: Effect, at: Moment, note: Note) {
        if let Some(node) = note.node() {
            self[incident].involve(node);
        }
        self.enter(incident, effect, at, self.covers_nodes, || What::Note(Box::new(note)));
    }

    #[inline]
    pub fn event_mut(&mut self, entry: Entry) -> Option<&mut Event> {
        self.store.get_mut(entry.number()?)
    }

    #[inline]
    pub fn begin(
        &mut self,
        incident: usize,
        effect: Effect,
        at: Moment,
        is_selected: bool,
        what: impl FnOnce() -> What,
    ) -> OpenSpan {
        self[incident].unresolved += u64::from(effect.holds_incident_open());
        OpenSpan { since: at, incident: incident as u32, entry: self.enter(incident, effect, at, is_selected, what) }
    }

    #[inline(always)]
    pub fn end(&mut self, span: OpenSpan, effect: Effect, at: Moment, ending: Ending) -> Length {
        if effect.holds_incident_open() {
            self.touch(span.incident(), at).unresolved -= 1;
        }
        let may_be_shorter = ending == Ending::Unseen;
        let touches_spot = match may_be_shorter {
            true => self.timeline.is_baseline(span.since),
            false => span.since.offset <= self.blind_through,
        };
        let incident = &mut self[span.incident()];
        let length = Length {
            ms: at.since(span.since),
            may_be_longer: touches_spot || incident.was_noticed_late,
            may_be_shorter,
        };
        if span.entry != Entry::UNSELECTED {
            let span = Spans { open: 0, longest: length, latest_start: span.since.offset, earliest_end: at.offset };
            incident.effects.measure(effect, span);
            incident.effects.completed += u64::from(ending == Ending::Completed);
            incident.effects.cancelled += u64::from(ending == Ending::Cancelled);
        }
        if let Some(number) = span.entry.number() {
            self.store.end(number, (at, ending));
        }
        length
    }

    /// Accounts for a span that outlasts the log.
    pub fn leave_open(&mut self, span: OpenSpan, effect: Effect) {
        let longest = Length::at_least(self.timeline.end().since(span.since));
        if span.entry != Entry::UNSELECTED {
            let open = Spans { open: 1, longest, latest_start: span.since.offset, earliest_end: Offset::MAX };
            self[span.incident()].effects.measure(effect, open);
        }
    }
}
