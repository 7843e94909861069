//! How one partition came to be as it is, and what it would take to mend it.

mod chain;
mod remedy;

use self::chain::PartitionSteps;
pub use self::chain::{Link, Reason};
pub use self::remedy::{Obstacle, Remedy};
use super::detector::Detector;
use super::store::Store;
use super::{Detail, ExplainError, Timeline};
use crate::log::{Log, PointError};
use crate::state::{Partition, PartitionPattern, Replay, SeenNames, Selector, SelectorError};
use crate::wire::{Offset, Uuid};
use crate::words;

pub struct Explanation {
    /// At the point that is explained, with the damage that it met.
    pub replay: Replay,
    pub timeline: Timeline,
    pub topic: String,
    pub topic_id: Uuid,
    pub index: i32,
    pub chain: Vec<Link>,
}

/// Explains the partition's state after the offset `through`.
pub fn explain(log: &Log, wanted: &PartitionPattern, through: Offset) -> Result<Explanation, ExplainError> {
    let selector = Selector { partitions: vec![wanted.clone()], ..Selector::default() };
    let mut replay = Replay::from_start(log, selector.focus())?;
    let mut detector = Detector::new(&selector, Detail::Everything, Store::new(Store::UNBOUNDED));
    let (mut steps, mut seen_names) = (PartitionSteps::new(&selector), SeenNames::default());
    replay.advance(through, &mut (&mut detector, (&mut steps, &mut seen_names))).map_err(PointError::from)?;
    seen_names.verify(&selector).map_err(|error| ExplainError::unmatched(error.at(&replay), &replay))?;
    let (timeline, image) = (detector.finish(replay.last), replay.image());
    let matches: Vec<Partition<'_>> = image.topics.partitions().filter(|it| selector.covers_partition(it)).collect();
    let pattern = format!("{}-{}", wanted.topic, wanted.index);
    let (topic, topic_id, chain) = match &matches[..] {
        [] => {
            let missing = SelectorError::NoMatch { what: "partition", wanted: pattern, suggestion: None };
            steps.last_deleted(&timeline).ok_or(missing)?
        }
        [partition] => (partition.topic_name().into(), partition.topic_id(), steps.chain(partition, &timeline)),
        several => {
            return Err(ExplainError::SeveralPartitions { wanted: pattern, matches: words::some_of(several, 5) });
        }
    };
    Ok(Explanation { replay, timeline, topic, topic_id, index: wanted.index, chain })
}

impl Explanation {
    /// `None` if the partition is deleted.
    pub fn remedy(&self) -> Option<Remedy<'_>> {
        let image = self.replay.image();
        let partition = image.topics.partition(image.topics.get(self.topic_id)?, self.index)?;
        Some(Remedy { partition, image, timeline: &self.timeline })
    }
}
