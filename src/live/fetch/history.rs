//! Snapshots, and reaching further back than the newest one, which is all that the leader offers by itself.

use super::leader::{Content, Wanted};
use super::{Event, Fetcher};
use crate::live::LiveError;
use crate::record::control::{SnapshotFooter, SnapshotHeader};
use crate::record::{Record, Versioned};
use crate::storage::{Batch, BatchBuilder, SnapshotId};
use crate::wire::{Offset, Timestamp};

impl Fetcher<'_> {
    /// Puts the copy's end at the earliest place from which the leader's log can be replayed.
    pub(super) fn start_over(&mut self, newest: SnapshotId, log_start: Offset) -> Result<(), LiveError> {
        let before = self.copy.end.end_offset;
        let is_started = match log_start {
            ..=0 => self.start_at_first_batch()?,
            _ => {
                let earliest = self.earliest_snapshot(newest, log_start)?;
                self.download(earliest)?
            }
        };
        if (is_started || self.download(newest)?) && before > 0 {
            (self.report)(Event::Missed(before..self.copy.end.end_offset));
        }
        Ok(())
    }

    /// The leader's log starts where its earliest snapshot ends. No reply names that snapshot's epoch, but the leader
    /// offers a snapshot to just those who claim an older one.
    fn earliest_snapshot(&mut self, newest: SnapshotId, log_start: Offset) -> Result<SnapshotId, LiveError> {
        let (mut low, mut high) = (if newest.end_offset == log_start { newest.epoch } else { 0 }, newest.epoch);
        while low < high {
            let middle = low + (high - low) / 2;
            match self.leader.fetch(Wanted::glimpse(Offset::MAX).after_epoch(middle))?.content {
                Content::Snapshot(_) => low = middle + 1,
                _ => high = middle,
            }
        }
        Ok(SnapshotId { end_offset: log_start, epoch: low })
    }

    /// Offset 0 is refused, but a dynamic quorum's first batch reaches past it, and comes whole.
    fn start_at_first_batch(&mut self) -> Result<bool, LiveError> {
        let page = self.leader.fetch(Wanted::glimpse(1))?;
        let Content::Batches(bytes) = &page.content else { return Ok(false) };
        match Batch::at_start_of(bytes) {
            Some(batch) if batch.base_offset == 0 => self.keep(bytes, &page)?,
            // A static quorum's first batch is only the first leader's LeaderChange, after which the state is empty.
            Some(batch) if batch.base_offset == 1 && batch.crc_matches() && !batch.is_control() => {
                let id = SnapshotId { end_offset: 1, epoch: batch.epoch() };
                let mut snapshot = self.copy.begin_snapshot(id)?;
                snapshot.write(&empty_snapshot(id, batch.max_timestamp()))?;
                self.copy.finish_snapshot(snapshot)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Returns false if the leader no longer has it, or is no longer the leader.
    pub(super) fn download(&mut self, id: SnapshotId) -> Result<bool, LiveError> {
        if self.copy.newest_snapshot >= Some(id) {
            return Ok(true);
        }
        let (mut snapshot, mut position) = (self.copy.begin_snapshot(id)?, 0);
        // Each node writes its own snapshots, so pieces from two leaders do not fit together.
        while let Some(piece) = self.leader.snapshot_piece(id, position)?.filter(|piece| piece.session == self.verified)
        {
            snapshot.write(&piece.bytes)?;
            position += piece.bytes.len() as u64;
            self.fetched_bytes += piece.bytes.len() as u64;
            (self.report)(Event::Snapshot { bytes: position, size: piece.size });
            if position == piece.size {
                return self.copy.finish_snapshot(snapshot).map(|()| true);
            }
        }
        Ok(false)
    }
}

fn empty_snapshot(id: SnapshotId, timestamp: Timestamp) -> Vec<u8> {
    let header = SnapshotHeader { last_contained_log_timestamp: timestamp, ..Default::default() };
    let (mut builder, mut bytes) = (BatchBuilder::default(), Vec::new());
    for (offset, record) in
        (0..).zip([Record::SnapshotHeader(header), Record::SnapshotFooter(SnapshotFooter::default())])
    {
        builder.push(&Versioned::new(record, 0));
        builder.finish(offset, id.epoch, timestamp, &mut bytes);
    }
    bytes
}
