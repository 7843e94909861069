//! Snapshots, and reaching further back than the newest one, which is all that the leader offers by itself.

use super::leader::{Content, Wanted};
use super::store::Store;
use super::{Event, Fetcher};
use crate::edit::checkpoint;
use crate::live::LiveError;
use crate::log::{Batch, SnapshotId};
use crate::wire::{Epoch, Offset};

impl<S: Store> Fetcher<S> {
    /// Puts the copy's end at the start of the leader's log. If that log moves meanwhile, it does nothing.
    pub(super) fn start_over(&mut self, newest: SnapshotId, log_start: Offset) -> Result<(), LiveError> {
        let before = self.copy.end.end_offset;
        if log_start <= Offset::ZERO {
            // Offset 0 is refused, but a dynamic quorum's first batch reaches past it, and comes whole.
            self.start_with_batch(Wanted::glimpse(Offset(1)))?;
        } else {
            // Trimming moves the log's start to the earliest snapshot. A restart moves it back to the start of that
            // segment, and then nothing tells the snapshot's name.
            let epoch = self.earliest_epoch(newest)?;
            if !self.download(SnapshotId { end_offset: log_start, epoch })? {
                self.start_with_batch(Wanted::glimpse(log_start).after_epoch(epoch))?;
            }
        }
        if before > Offset::ZERO && self.copy.end.end_offset > before {
            (self.report)(Event::Missed(before..log_start));
        }
        Ok(())
    }

    /// The epoch of the leader's earliest snapshot. No reply names it, but the leader offers a snapshot to just those
    /// who claim an older one.
    pub(super) fn earliest_epoch(&mut self, newest: SnapshotId) -> Result<Epoch, LiveError> {
        let (mut low, mut high) = (Epoch(0), newest.epoch);
        while low < high {
            let middle = low + (high - low) / 2;
            match self.leader.fetch(Wanted::glimpse(Offset::MAX).after_epoch(middle))?.content {
                Content::Snapshot(_) => low = middle + 1,
                _ => high = middle,
            }
        }
        Ok(low)
    }

    fn start_with_batch(&mut self, wanted: Wanted) -> Result<(), LiveError> {
        let page = self.leader.fetch(wanted)?;
        let Content::Batches(bytes) = &page.content else { return Ok(()) };
        let is_usable = |batch: &Batch| {
            page.session == self.verified && (Offset::ZERO..page.high_watermark).contains(&batch.base_offset)
        };
        let Some(batch) = Batch::at_start_of(bytes).filter(is_usable) else { return Ok(()) };
        if batch.base_offset == Offset(1) && batch.crc_matches() && !batch.is_control() {
            // A static quorum's first batch is only the first leader's LeaderChange, after which the state is empty.
            let id = SnapshotId { end_offset: Offset(1), epoch: batch.epoch() };
            if let Some(mut draft) = self.copy.begin_snapshot(id)? {
                let time = batch.max_timestamp();
                let bytes = checkpoint(time, Vec::new(), [], id.epoch, time);
                self.copy.store.extend_snapshot(&mut draft, &bytes, bytes.len() as u64)?;
                self.copy.finish_snapshot(id, draft)?;
            }
        } else {
            self.copy.restart_at(SnapshotId { end_offset: batch.base_offset, epoch: Epoch(0) })?;
        }
        self.keep(bytes, &page)
    }

    /// Returns false if the leader no longer has it, or is no longer the leader.
    pub(super) fn download(&mut self, id: SnapshotId) -> Result<bool, LiveError> {
        let Some(mut draft) = self.copy.begin_snapshot(id)? else { return Ok(true) };
        let mut position = 0;
        // Each node writes its own snapshots, so pieces from two leaders do not fit together.
        while let Some(piece) = self.leader.snapshot_piece(id, position)?.filter(|piece| piece.session == self.verified)
        {
            self.copy.store.extend_snapshot(&mut draft, &piece.bytes, piece.size)?;
            position += piece.bytes.len() as u64;
            self.fetched_bytes += piece.bytes.len() as u64;
            (self.report)(Event::Snapshot { bytes: position, size: piece.size });
            if position == piece.size {
                return self.copy.finish_snapshot(id, draft).map(|()| true);
            }
        }
        Ok(false)
    }
}
