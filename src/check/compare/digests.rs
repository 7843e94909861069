//! Finds where two logs part without reading either twice: digests of blocks first, then the bytes of one block.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::ControlFlow::{Break, Continue};

use foldhash::quality::FixedState;

use crate::check::survey::Survey;
use crate::storage::batch::MAGIC_POSITION;
use crate::storage::{Batch, Entry, Place, StorageError};
use crate::wire::{Epoch, Offset};

const BLOCK_OFFSETS: Offset = 4096;

/// One digest for the batches that start in each aligned range of offsets.
#[derive(Debug, Default)]
pub struct Digests {
    blocks: Vec<Block>,
}

#[derive(Debug)]
struct Block {
    number: Offset,
    start: Place,
    digest: u64,
}

impl Digests {
    #[inline]
    pub fn add(&mut self, batch: &Batch<'_>, place: Place) {
        let number = batch.base_offset / BLOCK_OFFSETS;
        let digest =
            |earlier: u64| FixedState::with_seed(earlier).hash_one((batch.base_offset, batch.epoch(), body(batch)));
        // Offsets that go back stay in the current block, so the blocks stay sorted.
        match self.blocks.last_mut().filter(|last| last.number >= number) {
            Some(last) => last.digest = digest(last.digest),
            None => self.blocks.push(Block { number, start: place, digest: digest(0) }),
        }
    }
}

/// A batch without the fields that the survey verifies on its own.
fn body<'a>(batch: &Batch<'a>) -> &'a [u8] {
    &batch.bytes()[MAGIC_POSITION + 1..]
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Overlap {
    /// Whether the logs have a batch in common before they part.
    pub has_agreement: bool,
    /// The first offset that both hold, and differ at.
    pub parts_at: Option<Offset>,
}

pub fn overlap(a: &Survey<'_>, b: &Survey<'_>) -> Result<Overlap, StorageError> {
    let mut overlap = Overlap::default();
    for ours in &a.digests.blocks {
        let Ok(index) = b.digests.blocks.binary_search_by_key(&ours.number, |block| block.number) else { continue };
        let theirs = &b.digests.blocks[index];
        if ours.digest == theirs.digest {
            overlap.has_agreement = true;
            continue;
        }
        let theirs = batches(b, theirs)?;
        for (base_offset, batch) in batches(a, ours)? {
            let Some((other_base, other)) = theirs.range(..batch.end_offset).next_back() else { continue };
            if other.end_offset <= base_offset {
                continue;
            } else if (*other_base, other) != (base_offset, &batch) {
                let first_shared = theirs.iter().find(|(_, other)| other.end_offset > base_offset);
                overlap.parts_at = first_shared.map(|(other_base, _)| base_offset.max(*other_base));
                return Ok(overlap);
            }
            overlap.has_agreement = true;
        }
    }
    Ok(overlap)
}

#[derive(PartialEq)]
struct Held {
    end_offset: Offset,
    epoch: Epoch,
    body: Vec<u8>,
}

fn batches(survey: &Survey<'_>, block: &Block) -> Result<BTreeMap<Offset, Held>, StorageError> {
    let mut batches = BTreeMap::new();
    survey.node.log.scan(block.start, |entry| {
        let Entry::Batch { batch, .. } = entry else { return Continue(()) };
        // A running node's log has grown since the survey.
        if batch.base_offset / BLOCK_OFFSETS > block.number || Some(batch.base_offset) >= survey.log_end() {
            return Break(());
        }
        let epoch = survey.epochs.at(batch.base_offset).unwrap_or(batch.epoch());
        batches.entry(batch.base_offset).or_insert(Held {
            end_offset: batch.end_offset(),
            epoch,
            body: body(&batch).to_vec(),
        });
        Continue(())
    })?;
    Ok(batches)
}
