//! The history of some entities, as a stream of steps.

use std::ops::ControlFlow;

use super::{Election, EventKind, Load};
use crate::log::point::earliest_state;
use crate::log::{Log, Mark, PointError};
use crate::state::{Change, Entity, Focus, Image, Kind, Observer, Replay, Topic};
use crate::wire::{Offset, Uuid};

pub struct Scope<'a> {
    /// `None` for all kinds.
    pub kind: Option<Kind>,
    pub is_wanted: &'a dyn Fn(&Change<'_>, &Image) -> bool,
    /// Must include every topic whose partitions `is_wanted` accepts.
    pub focus: Focus,
    /// `None` for the earliest state that can be rebuilt.
    pub from: Option<Offset>,
    pub through: Offset,
}

pub struct Step<'a> {
    pub at: Mark,
    pub event: EventKind,
    /// A baseline is an addition.
    pub change: Change<'a>,
    /// For a topic that got more partitions, how many it had.
    pub grown_from: Option<usize>,
    pub image: &'a Image,
    pub load: &'a Load,
}

impl Step<'_> {
    pub fn election(&self) -> Option<Election> {
        match self.change {
            Change::Updated { before: Entity::Partition(before), after: Entity::Partition(after) } => {
                Election::between(&before, &after)
            }
            _ => None,
        }
    }
}

/// Visits the steps in `scope` until `visit` breaks. `observer` sees the same replay, unfiltered.
pub fn trace(
    log: &Log,
    scope: &Scope<'_>,
    observer: &mut impl Observer,
    visit: &mut dyn FnMut(&Step<'_>) -> ControlFlow<()>,
) -> Result<Replay, PointError> {
    let mut trace = Trace::start(log, scope)?;
    trace.advance(scope, observer, visit)?;
    Ok(trace.replay)
}

/// A [`trace`] that can go on when the log has grown.
pub struct Trace {
    pub replay: Replay,
    load: Load,
}

impl Trace {
    pub fn start(log: &Log, scope: &Scope<'_>) -> Result<Self, PointError> {
        let earliest = earliest_state(log)?;
        let replay = match scope.from.filter(|from| *from > earliest) {
            Some(from) => Replay::near(log, from - 1, scope.focus.clone())?,
            None => Replay::from_start(log, scope.focus.clone())?,
        };
        Ok(Self { replay, load: Load::default() })
    }

    /// Between two calls, only the end of the scope may change.
    pub fn advance(
        &mut self,
        scope: &Scope<'_>,
        observer: &mut impl Observer,
        visit: &mut dyn FnMut(&Step<'_>) -> ControlFlow<()>,
    ) -> Result<(), PointError> {
        let counts_load = scope.kind.is_none_or(|kind| kind == Kind::Brokers);
        let load = std::mem::take(&mut self.load);
        let mut tracer = Tracer { scope, visit, counts_load, load, growing: None, is_done: false };
        self.replay.advance(scope.through, &mut (&mut tracer, observer))?;
        tracer.finish_growing(None, self.replay.image());
        self.load = tracer.load;
        Ok(())
    }
}

/// A topic that is getting partitions. Each has a record of its own, but together they are one step.
struct Growing {
    at: Mark,
    topic: Uuid,
    /// `None` if the topic is new.
    from: Option<usize>,
}

struct Tracer<'a> {
    scope: &'a Scope<'a>,
    visit: &'a mut dyn FnMut(&Step<'_>) -> ControlFlow<()>,
    counts_load: bool,
    load: Load,
    growing: Option<Growing>,
    is_done: bool,
}

impl Tracer<'_> {
    #[inline(never)]
    fn step(
        &mut self,
        at: Mark,
        event: Option<EventKind>,
        change: Change<'_>,
        grown_from: Option<usize>,
        image: &Image,
    ) {
        let is_in_range = self.scope.from.is_none_or(|from| at.offset >= from) && at.offset <= self.scope.through;
        if !self.is_done && is_in_range && (self.scope.is_wanted)(&change, image) {
            let event = event.unwrap_or_else(|| EventKind::of(&change));
            self.is_done = (self.visit)(&Step { at, event, change, grown_from, image, load: &self.load }).is_break();
        }
    }

    #[inline(never)]
    fn grow(&mut self, at: Mark, topic: &Topic, from: Option<usize>, image: &Image) {
        if self.growing.as_ref().is_none_or(|growing| growing.topic != topic.id) {
            self.finish_growing(None, image);
            self.growing = Some(Growing { at, topic: topic.id, from });
        }
    }

    /// `removed` is a topic that has just left the image.
    #[inline(always)]
    fn finish_growing(&mut self, removed: Option<&Topic>, image: &Image) {
        let Some(Growing { at, topic, from }) = self.growing.take() else { return };
        let Some(topic) = image.topics.get(topic).or(removed).map(Entity::Topic) else { return };
        match from {
            None => self.step(at, None, Change::Added(topic), None, image),
            Some(_) => {
                self.step(at, Some(EventKind::Grown), Change::Updated { before: topic, after: topic }, from, image)
            }
        }
    }
}

impl Observer for Tracer<'_> {
    fn baseline(&mut self, at: Mark, image: &Image) {
        if self.counts_load {
            self.load = Load::of(image);
        }
        let wanted = self.scope.kind;
        for entity in Kind::ALL
            .into_iter()
            .filter(|kind| wanted.is_none_or(|wanted| wanted == *kind))
            .flat_map(|kind| image.entities(kind))
        {
            self.step(at, Some(EventKind::Baseline), Change::Added(entity), None, image);
        }
    }

    #[inline(always)]
    fn change(&mut self, at: Mark, change: Change<'_>, image: &Image) {
        if self.counts_load {
            self.load.follow(&change);
        }
        match (self.scope.kind, change) {
            (Some(Kind::Topics), Change::Added(Entity::Topic(topic))) => self.grow(at, topic, None, image),
            (Some(Kind::Topics), Change::Added(Entity::Partition(added))) => {
                self.grow(at, added.topic, Some(added.topic.partition_count() - 1), image)
            }
            (Some(Kind::Topics), Change::Removed(Entity::Topic(topic))) => {
                self.finish_growing(Some(topic), image);
                self.step(at, None, change, None, image);
            }
            (kind, _) if kind.is_none_or(|kind| kind == change.kind()) => self.step(at, None, change, None, image),
            _ => {}
        }
    }

    #[inline]
    fn batch_end(&mut self, _: Mark, image: &Image) {
        self.finish_growing(None, image);
    }

    fn is_done(&self) -> bool {
        self.is_done
    }
}
