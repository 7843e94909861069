//! What a walk over batches keeps of them.

use super::batches::{BadBytes, BatchHeader, BatchReader, Step};
use crate::files::ReadError;
use crate::wire::PartitionOffset;

/// The first and the last batch of each run of batches with one leader epoch, in order.
#[derive(Debug, Clone, Default)]
pub struct Edges(pub Vec<BatchHeader>);

impl Edges {
    pub fn push(&mut self, batch: BatchHeader) {
        match &mut self.0[..] {
            [.., before, last] if before.epoch == batch.epoch && last.epoch == batch.epoch => *last = batch,
            _ => self.0.push(batch),
        }
    }

    /// The log's first and last batch, and the two between which its last epoch begins.
    pub fn landmarks(&self) -> Vec<BatchHeader> {
        let Some(last) = self.0.last() else { return Vec::new() };
        let last_run = self.0.iter().rposition(|batch| batch.epoch != last.epoch).map_or(0, |before| before + 1);
        let mut landmarks = vec![self.0[0], self.0[last_run.saturating_sub(1)], self.0[last_run], *last];
        landmarks.dedup();
        landmarks.shrink_to_fit();
        landmarks
    }
}

impl FromIterator<BatchHeader> for Edges {
    fn from_iter<I: IntoIterator<Item = BatchHeader>>(batches: I) -> Self {
        let mut edges = Self::default();
        batches.into_iter().for_each(|batch| edges.push(batch));
        edges
    }
}

/// Sound batches of one segment that follow each other, and the bad bytes that end them, if any.
#[derive(Debug, Clone)]
pub struct Stretch {
    pub segment_base: PartitionOffset,
    pub edges: Edges,
    pub highest_producer_id: Option<i64>,
    pub bad: Option<BadBytes>,
}

impl Stretch {
    pub fn new(segment_base: PartitionOffset) -> Self {
        Self { segment_base, edges: Edges::default(), highest_producer_id: None, bad: None }
    }

    pub fn has_batch(&self) -> bool {
        !self.edges.0.is_empty()
    }
}

/// Walks from where `reader` stands to the end of its segment.
pub fn scan(reader: &mut BatchReader<'_>, segment_base: PartitionOffset) -> Result<Vec<Stretch>, ReadError> {
    let mut stretches = Vec::new();
    let mut current = Stretch::new(segment_base);
    while let Some(step) = reader.step()? {
        match step {
            Step::Batch(batch) => {
                current.edges.push(batch.header);
                if batch.header.producer_id >= 0 {
                    current.highest_producer_id = current.highest_producer_id.max(Some(batch.header.producer_id));
                }
            }
            Step::Bad(bad) => {
                stretches.push(Stretch { bad: Some(bad), ..current });
                current = Stretch::new(segment_base);
            }
        }
    }
    if current.has_batch() {
        stretches.push(current);
    }
    Ok(stretches)
}
