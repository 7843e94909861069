//! Since when brokers and controllers are as they are. A snapshot does not say, but the segments before it may.

use std::ops::ControlFlow::{Break, Continue};

use super::transaction::Loader;
use super::{Broker, Focus, Image, Kind, Problem, Problems, Replay, restore};
use crate::files::{ReadError, SourceFile};
use crate::log::{Batch, Entry, Log, Mark, Place, RawRecord, SnapshotId};
use crate::record::field::Field;
use crate::record::metadata::RegisterBroker;
use crate::record::{Record, RecordType, data_key};
use crate::wire::{Offset, Timestamp};

impl Replay {
    /// Reads the segments that the snapshot covers, and fills in the times that the snapshot left unknown.
    ///
    /// Returns the damage that the replay had not met before.
    pub fn look_up_times(&mut self) -> Result<Problems, ReadError> {
        let mut new_problems = Problems::default();
        let (Some(snapshot), log) = (self.snapshot, self.log().clone()) else { return Ok(new_problems) };
        let mut past = Past::default();
        let mut failure = None;
        log.scan(log.place_before(Offset::ZERO), |entry| match entry {
            Entry::Batch { batch, .. } if batch.base_offset >= snapshot.end_offset => Break(()),
            Entry::Batch { batch, place, file } => {
                failure = past.read(&batch, place, file, &log).err();
                if failure.is_some() || past.end >= snapshot.end_offset { Break(()) } else { Continue(()) }
            }
            Entry::Damage(damage) => {
                let is_covered = damage.offset < snapshot.end_offset;
                let problem = Problem::Damage(*damage);
                if is_covered && self.problems.add(&problem) {
                    new_problems.add(&problem);
                }
                Continue(())
            }
        })?;
        if let Some(failure) = failure {
            return Err(failure);
        }
        if past.end == snapshot.end_offset {
            past.fill_in(&mut self.loader.image, snapshot);
        }
        Ok(new_problems)
    }
}

impl Image {
    /// Whether [`Replay::look_up_times`] may find something for this kind.
    pub fn lacks_times(&self, kind: Kind) -> bool {
        match kind {
            Kind::Brokers => self.brokers.values().any(|broker| broker.since.is_none()),
            Kind::Controllers => self.controllers.values().any(|controller| controller.since.is_none()),
            Kind::Quorum => self.quorum.leadership.is_none(),
            _ => false,
        }
    }
}

/// A replay of the records about nodes alone, over batches with no hole between them. It may start anywhere.
#[derive(Default)]
struct Past {
    loader: Loader,
    /// The offset after the last batch.
    end: Offset,
    /// Whether a broker that the image lacks is known not to exist.
    knows_all_brokers: bool,
    /// What has no time dates from before this. `None` before the first batch.
    unknown_until: Option<Timestamp>,
}

impl Past {
    fn read(&mut self, batch: &Batch<'_>, place: Place, file: &SourceFile, log: &Log) -> Result<(), ReadError> {
        // Anything may have happened in a hole.
        if batch.base_offset != self.end || self.unknown_until.is_none() {
            *self = Self {
                knows_all_brokers: batch.base_offset == Offset::ZERO,
                unknown_until: Some(batch.max_timestamp()),
                ..Self::default()
            };
        }
        if !self.knows_all_brokers {
            self.add_brokers_of_snapshot(log, batch.base_offset)?;
        }
        let read = batch.for_each_record(|raw| {
            if is_about_nodes(raw) {
                self.apply(raw, Mark::within(batch, raw.offset), file, place);
            }
        });
        self.end = if read.is_ok() { batch.end_offset() } else { batch.base_offset };
        Ok(())
    }

    fn add_brokers_of_snapshot(&mut self, log: &Log, end_offset: Offset) -> Result<(), ReadError> {
        let Some(snapshot) = log.snapshots.iter().find(|snapshot| snapshot.id.end_offset == end_offset) else {
            return Ok(());
        };
        let (mut restored, problems) = restore(snapshot, &Focus::NoPartitions)?;
        if problems.damage == 0 {
            date_brokers(&mut restored, &self.loader.image);
            self.loader.image.brokers = restored.brokers;
            self.knows_all_brokers = true;
        }
        Ok(())
    }

    fn apply(&mut self, raw: &RawRecord<'_>, at: Mark, file: &SourceFile, place: Place) {
        let mut newcomer = None;
        if !self.knows_all_brokers
            && let Ok(decoded) = raw.decode()
            && let Some(registration) = registration_before(&decoded.record, at)
            && !self.loader.image.brokers.contains_key(&registration.broker_id)
        {
            newcomer = Some(registration.broker_id);
            self.loader.image.brokers.insert(registration.broker_id, Broker { registration, since: None });
        }
        // `check` reports the records that do not fit. Here some are expected, as the start is missing.
        self.loader.apply(raw, at, file, place, &mut (), &mut Vec::new());
        if newcomer.and_then(|id| self.loader.image.brokers.get(&id)).is_some_and(|broker| broker.since.is_none()) {
            self.unknown_until = Some(at.timestamp);
        }
    }

    /// What has no time in `image` has not changed since the snapshot.
    fn fill_in(self, image: &mut Image, snapshot: SnapshotId) {
        let past = self.loader.image;
        date_brokers(image, &past);
        for (id, controller) in &mut image.controllers {
            controller.since = controller.since.or(past.controllers.get(id).and_then(|earlier| earlier.since));
        }
        if image.quorum.leadership.is_none() {
            image.quorum.leadership = past.quorum.leadership.filter(|known| known.since.epoch == snapshot.epoch);
        }
        image.restored_from = self.unknown_until;
    }
}

/// Gives each broker that has no time the one that it has in `past`, if it is in the same state there.
fn date_brokers(image: &mut Image, past: &Image) {
    for broker in image.brokers.values_mut().filter(|broker| broker.since.is_none()) {
        let state = broker.state();
        broker.since =
            past.brokers.get(&broker.id()).filter(|earlier| earlier.state() == state).and_then(|it| it.since);
    }
}

/// How a broker was before the first record about it. Where that is in doubt, the record changes nothing.
fn registration_before(record: &Record<'_>, at: Mark) -> Option<RegisterBroker<'static>> {
    // Kafka fences a broker again if it shuts down while fenced. Only a first fence has leader changes before it.
    let may_repeat_fence = at.offset == at.base_offset;
    let (broker_id, broker_epoch, fenced) = match record {
        Record::RegisterBroker(registration) => return Some(registration.clone().into_owned()),
        Record::FenceBroker(broker) => (broker.id, broker.epoch, may_repeat_fence),
        Record::UnfenceBroker(broker) => (broker.id, broker.epoch, true),
        Record::BrokerRegistrationChange(change) => match (change.fenced, change.in_controlled_shutdown) {
            (0, 0) => return None,
            (1, _) => (change.broker_id, change.broker_epoch, may_repeat_fence),
            (fenced, _) => (change.broker_id, change.broker_epoch, fenced == -1),
        },
        _ => return None,
    };
    Some(RegisterBroker { broker_id, broker_epoch, fenced, ..RegisterBroker::default() })
}

#[inline(always)]
fn is_about_nodes(raw: &RawRecord<'_>) -> bool {
    use RecordType::*;
    raw.is_control
        || matches!(
            data_key(raw.value_bytes()).and_then(|key| RecordType::from_data_key(key.into())),
            Some(
                RegisterBroker
                    | UnregisterBroker
                    | FenceBroker
                    | UnfenceBroker
                    | BrokerRegistrationChange
                    | RegisterController
                    | UnregisterController
                    | BeginTransaction
                    | EndTransaction
                    | AbortTransaction
            )
        )
}
