//! Reads a snapshot whose partitions are expected to be those of a known state.
//!
//! Holding each record against that state is much quicker than storing it first.

use std::ops::ControlFlow::{Break, Continue};

use super::lists::{ListId, Lists};
use super::partition_state::PartitionState;
use super::transaction::Loader;
use super::{Focus, Image, Partition, Topic, restore};
use crate::files::{ReadError, SourceFile};
use crate::log::{Batch, Entry, Mark, Place, RawRecord, Snapshot};
use crate::record::{NodeIds, Record, RecordType, data_key, metadata, read_in_place};
use crate::wire::Uuid;

/// The snapshot's state without partitions, if it has no problem and each of its topics has the partitions in `known`.
///
/// `None` proves nothing: it is also the answer to records in an order in which Kafka does not write them.
pub fn restore_known(snapshot: &Snapshot, known: &Image) -> Result<Option<Image>, ReadError> {
    let loader = Loader { image: Image::focused(Focus::NoPartitions), transaction: None };
    let mut reader = Reader { known, has_elr: known.has_elr(), loader, topic: None, next_index: 0 };
    let mut agrees = true;
    snapshot.scan(|entry| {
        match entry {
            Entry::Damage(_) => agrees = false,
            Entry::Batch { batch, place, file } => {
                let read = batch.for_each_record(|raw| {
                    agrees = agrees && reader.accepts(raw, &batch, file, place);
                });
                agrees &= read.is_ok();
            }
        }
        if agrees { Continue(()) } else { Break(()) }
    })?;
    if !agrees || !reader.is_topic_complete() || reader.loader.image.has_elr() != reader.has_elr {
        return Ok(None);
    }
    restore::dated(reader.loader.image, snapshot).map(Some)
}

struct Reader<'a> {
    known: &'a Image,
    has_elr: bool,
    /// It gets all records but those of partitions.
    loader: Loader,
    /// The known topic that the last topic record named.
    topic: Option<&'a Topic>,
    /// The partition of that topic that is due.
    next_index: i32,
}

impl Reader<'_> {
    #[inline]
    fn accepts(&mut self, raw: &RawRecord<'_>, batch: &Batch<'_>, file: &SourceFile, place: Place) -> bool {
        let value = raw.value_bytes();
        if raw.is_control || data_key(value) != Some(RecordType::Partition.key()) {
            return self.accepts_other(raw, Mark::within(batch, raw.offset), file, place);
        }
        let mut record = metadata::Partition::default();
        read_in_place(RecordType::Partition, value, &mut record).is_some() && self.accepts_partition(&record)
    }

    fn accepts_partition(&mut self, record: &metadata::Partition<'_>) -> bool {
        let due = self.topic.and_then(|topic| self.known.topics.partition(topic, self.next_index));
        self.next_index += 1;
        due.is_some_and(|partition| states(record, &partition, self.has_elr))
    }

    #[inline(never)]
    fn accepts_other(&mut self, raw: &RawRecord<'_>, at: Mark, file: &SourceFile, place: Place) -> bool {
        match raw.decode().map(|decoded| decoded.record) {
            Ok(Record::Topic(topic)) if self.is_topic_complete() => {
                (self.topic, self.next_index) = (self.known.topics.get(topic.topic_id), 0);
            }
            // These can add to the partitions or change them.
            Ok(Record::Topic(_) | Record::Partition(_) | Record::PartitionChange(_)) => return false,
            Ok(Record::RemoveTopic(_) | Record::ClearElr(_) | Record::BeginTransaction(_)) => return false,
            _ => {}
        }
        let mut problems = Vec::new();
        self.loader.apply(raw, at, file, place, &mut (), &mut problems);
        problems.is_empty()
    }

    fn is_topic_complete(&self) -> bool {
        self.topic.is_none_or(|topic| topic.partition_count() == self.next_index as usize)
    }
}

/// Whether the record gives just this partition. With ELR off, a snapshot drops the two lists that a replay keeps.
fn states(record: &metadata::Partition<'_>, partition: &Partition<'_>, has_elr: bool) -> bool {
    // Every field is named, so that the compiler asks for a new one here.
    let PartitionState {
        leader,
        leader_epoch,
        partition_epoch,
        replicas,
        isr,
        adding,
        removing,
        eligible,
        last_known,
        directories,
        is_recovering,
    } = *partition.state;
    let lists = partition.lists;
    let has_directories = match lists.directories(directories) {
        [] if record.directories.is_empty() => true,
        [] => record.directories.len() == record.replicas.len() && record.directories.iter().all(|id| id == Uuid::ZERO),
        directories => record.directories.iter().eq(directories.iter().copied()),
    };
    let has_elr_lists = || {
        is_optional_list(&record.eligible_leader_replicas, eligible, lists)
            && is_optional_list(&record.last_known_elr, last_known, lists)
    };
    record.topic_id == partition.topic_id()
        && record.partition_id == partition.index()
        && record.leader == leader
        && record.leader_epoch == leader_epoch
        && record.partition_epoch == partition_epoch
        && record.leader_recovery_state == i8::from(is_recovering)
        && is_list(&record.replicas, replicas, lists)
        && is_list(&record.isr, isr, lists)
        && is_list(&record.adding_replicas, adding, lists)
        && is_list(&record.removing_replicas, removing, lists)
        && has_directories
        && (!has_elr || has_elr_lists())
}

#[inline(always)]
fn is_optional_list(stated: &Option<NodeIds<'_>>, id: ListId, lists: &Lists) -> bool {
    match stated {
        Some(stated) => is_list(stated, id, lists),
        None => id == ListId::EMPTY,
    }
}

#[inline(always)]
fn is_list(stated: &NodeIds<'_>, id: ListId, lists: &Lists) -> bool {
    if id == ListId::EMPTY {
        return stated.is_empty();
    }
    let (stated, known) = (stated.as_bytes().as_chunks().0, lists.brokers(id));
    stated.len() == known.len() && stated.iter().zip(known).all(|(stated, known)| *stated == known.0.to_be_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::BatchBuilder;
    use crate::record::Versioned;
    use crate::record::control::{SnapshotFooter, SnapshotHeader};
    use crate::record::metadata::{ClearElr, FeatureLevel, PartitionChange, RemoveTopic};
    use crate::state::{Sides, restore};
    use crate::wire::{Epoch, LeaderEpoch, NodeId, Offset, PartitionEpoch, Timestamp};

    const TOPIC: Uuid = Uuid::from_halves(1, 1);
    /// Where the partition `a-1` stands among the records.
    const CHANGED: usize = 4;

    fn ids(ids: &[i32]) -> NodeIds<'static> {
        ids.iter().copied().map(NodeId).collect()
    }

    fn records() -> Vec<Record<'static>> {
        let feature = |name: &'static str, feature_level| {
            Record::FeatureLevel(FeatureLevel { name: name.into(), feature_level, ..Default::default() })
        };
        let mut records = vec![feature("metadata.version", 27), feature("eligible.leader.replicas.version", 1)];
        for (name, topic_id) in [("a", TOPIC), ("b", Uuid::from_halves(1, 2))] {
            records.push(Record::Topic(metadata::Topic { name: name.into(), topic_id, ..Default::default() }));
            records.extend((0..3).map(|partition_id| {
                Record::Partition(metadata::Partition {
                    topic_id,
                    partition_id,
                    leader: NodeId(1),
                    replicas: ids(&[1, 2, 3]),
                    isr: ids(&[1]),
                    eligible_leader_replicas: Some(ids(&[2])),
                    directories: [Uuid::ZERO; 3].into_iter().collect(),
                    ..Default::default()
                })
            }));
        }
        records
    }

    fn snapshot(records: Vec<Record<'static>>) -> Snapshot {
        let batches = [
            (BatchBuilder::of_control_records(), vec![Record::SnapshotHeader(SnapshotHeader::default())]),
            (BatchBuilder::default(), records),
            (BatchBuilder::of_control_records(), vec![Record::SnapshotFooter(SnapshotFooter::default())]),
        ];
        let (mut bytes, mut offset) = (Vec::new(), Offset::ZERO);
        for (mut batch, records) in batches {
            for record in records {
                batch.push(&Versioned { version: record.record_type().newest_version(), record });
            }
            offset = batch.finish(offset, Epoch(1), Timestamp(1), &mut bytes);
        }
        Snapshot::unnamed(SourceFile::in_memory("snapshot".into(), bytes)).unwrap()
    }

    /// Whether the quick way finds the records to be the known state.
    fn agrees(changed: Vec<Record<'static>>) -> bool {
        let (known, problems) = restore(&snapshot(records()), &Focus::Everything).unwrap();
        assert_eq!(problems.count(), 0);
        assert!(known.has_elr());
        let found = restore_known(&snapshot(changed), &known).unwrap();
        found.is_some_and(|to| Sides { from: &known, to: &to, is_one_cluster: true }.compare(&mut |_| Err(())).is_ok())
    }

    #[test]
    fn a_change_of_any_field_of_a_partition_is_noticed() {
        assert!(agrees(records()));
        let changes: &[fn(&mut metadata::Partition<'static>)] = &[
            |it| it.topic_id = Uuid::from_halves(1, 2),
            |it| it.partition_id = 7,
            |it| it.leader = NodeId(2),
            |it| it.leader_epoch = LeaderEpoch(9),
            |it| it.partition_epoch = PartitionEpoch(9),
            |it| it.leader_recovery_state = 1,
            |it| it.leader_recovery_state = 2,
            |it| it.replicas = ids(&[1, 3, 2]),
            |it| it.isr = ids(&[1, 2]),
            |it| it.isr = ids(&[]),
            |it| it.adding_replicas = ids(&[3]),
            |it| it.removing_replicas = ids(&[3]),
            |it| it.eligible_leader_replicas = None,
            |it| it.last_known_elr = Some(ids(&[3])),
            |it| it.directories = [Uuid::ZERO; 2].into_iter().collect(),
            |it| it.directories = [Uuid::ZERO, TOPIC, Uuid::ZERO].into_iter().collect(),
        ];
        for (number, change) in changes.iter().enumerate() {
            let mut records = records();
            let Record::Partition(partition) = &mut records[CHANGED] else { unreachable!() };
            change(partition);
            assert!(!agrees(records), "change {number}");
        }
    }

    #[test]
    fn a_missing_or_added_record_is_noticed() {
        for index in 0..records().len() {
            let mut fewer = records();
            fewer.remove(index);
            assert!(!agrees(fewer), "without record {index}");
        }
        let Record::Partition(last) = records().remove(records().len() - 1) else { unreachable!() };
        let added = [
            Record::Partition(metadata::Partition { partition_id: 3, ..last }),
            Record::PartitionChange(PartitionChange { topic_id: TOPIC, ..Default::default() }),
            Record::ClearElr(ClearElr::default()),
            Record::RemoveTopic(RemoveTopic { topic_id: TOPIC, ..Default::default() }),
            records().remove(2),
        ];
        for record in added {
            assert!(!agrees([records(), vec![record.clone()]].concat()), "{record:?}");
        }
    }
}
