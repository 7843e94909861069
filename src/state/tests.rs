//! A long log is read on several cores and through briefs. It must give what its records give one by one.

use fastrand::Rng;

use super::{Change, Entity, Focus, Image, MIN_ISR, Observer, Replay};
use crate::files::SourceFile;
use crate::log::{Access, BatchBuilder, Log, Mark, Segment};
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};
use crate::record::metadata::{Config, NO_LEADER_CHANGE, Partition, PartitionChange, RemoveTopic, Topic};
use crate::record::{NodeIds, Record, Versioned};
use crate::row::Row;
use crate::wire::{Epoch, NodeId, Offset, Timestamp, Uuid};

const TOPICS: i64 = 8;
const PARTITIONS: i32 = 6;

/// Many do not fit the state, since they take no notice of it.
fn random_record(rng: &mut Rng) -> Versioned<'static> {
    let number = rng.i64(0..TOPICS);
    let (topic_id, name, partition_id) = (Uuid::from_halves(1, number), format!("t{number}"), rng.i32(0..PARTITIONS));
    let ids = |rng: &mut Rng| (0..rng.usize(..6)).map(|_| NodeId(rng.i32(0..9))).collect::<NodeIds<'_>>();
    let rarely = |rng: &mut Rng| (rng.u8(..30) == 0).then(|| ids(rng));
    let record = match rng.u16(..1000) {
        0 => Record::RemoveTopic(RemoveTopic { topic_id, ..Default::default() }),
        1..10 => Record::Topic(Topic { topic_id, name: name.into(), ..Default::default() }),
        10..20 => {
            let (resource_type, resource) = if rng.bool() { (TOPIC_CONFIG, name) } else { (BROKER_CONFIG, "".into()) };
            let value = [None, Some("2"), Some("3"), Some("many")][rng.usize(..4)].map(Into::into);
            let (resource_name, name) = (resource.into(), MIN_ISR.into());
            Record::Config(Config { resource_type, resource_name, name, value, ..Default::default() })
        }
        20..80 => Record::Partition(Partition { topic_id, partition_id, replicas: ids(rng), ..Default::default() }),
        _ => Record::PartitionChange(PartitionChange {
            topic_id,
            partition_id,
            isr: (rng.u8(..5) > 0).then(|| ids(rng)),
            leader: if rng.bool() { NO_LEADER_CHANGE } else { NodeId(rng.i32(-1..9)) },
            replicas: rarely(rng),
            adding_replicas: rarely(rng),
            removing_replicas: rarely(rng),
            eligible_leader_replicas: rarely(rng),
            last_known_elr: rarely(rng),
            directories: rarely(rng).map(|ids| ids.iter().map(|_| topic_id).collect()),
            leader_recovery_state: if rng.u8(..30) == 0 { rng.i8(0..3) } else { -1 },
            unknown_tags: Vec::new(),
        }),
    };
    Versioned { version: record.record_type().newest_version(), record }
}

/// Each change's offset, and the fields that it left.
#[derive(Default)]
struct Changes(Vec<(Offset, Row<'static>)>);

impl Observer for Changes {
    fn change(&mut self, at: Mark, change: Change<'_>, image: &Image) {
        if let Entity::Partition(partition) = change.latest() {
            assert_eq!(image.min_isr_of(partition.topic), image.min_isr(partition.topic_name()));
        }
        self.0.push((at.offset, change.latest().fields().into_owned()));
    }
}

#[test]
fn a_long_log_replays_as_its_records_apply_one_by_one() {
    let mut rng = Rng::with_seed(1);
    let (mut image, mut expected, mut rejected) = (Image::default(), Changes::default(), 0);
    let (mut bytes, mut batch, mut base_offset) = (Vec::new(), BatchBuilder::default(), Offset::ZERO);
    let (epoch, timestamp) = (Epoch(1), Timestamp(0));
    while bytes.len() < 3 << 20 {
        let count = if rng.bool() { rng.i64(1..30) } else { rng.i64(30..3000) };
        for index in 0..count {
            let versioned = random_record(&mut rng);
            let at = Mark { offset: base_offset + index, base_offset, epoch, timestamp };
            rejected += u64::from(image.apply(&versioned.record, at, &mut expected).is_err());
            batch.push(&versioned);
        }
        base_offset = batch.finish(base_offset, epoch, timestamp, &mut bytes);
    }
    let file = SourceFile::in_memory("long".into(), bytes);
    let log = Log::of_segment(Segment { base_offset: Offset::ZERO, file }, Access::STOPPED);

    let (mut replay, mut found) = (Replay::empty(&log, Focus::Everything), Changes::default());
    // The first stop is inside a batch that another core has read.
    for through in [Offset(base_offset.0 / 2), Offset::MAX] {
        replay.advance(through, &mut found).unwrap();
        assert_eq!(replay.is_inside_batch, through != Offset::MAX);
    }
    assert!(rejected > 1000 && expected.0.len() > 30_000);
    assert_eq!((replay.problems.count(), found.0.len()), (rejected, expected.0.len()));
    assert_eq!(found.0.iter().zip(&expected.0).find(|(found, expected)| found != expected), None);
}
