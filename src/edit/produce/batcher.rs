//! Decides where batches end, and which epoch and time each has.

use super::Options;
use super::input::Row;
use crate::edit::packer::{BATCH_RECORDS, Packer};
use crate::record::metadata::{BeginTransaction, EndTransaction};
use crate::record::{Record, Versioned};
use crate::wire::{Epoch, Offset, Timestamp};

/// Neighbours share a batch if all of this is alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Group {
    base_offset: Option<Offset>,
    epoch: Option<Epoch>,
    timestamp: Option<Timestamp>,
    is_control: bool,
}

impl Group {
    fn of(row: &Row<'_>) -> Self {
        let is_control = row.record_type.is_some_and(|known| known.is_control());
        Self { base_offset: row.base_offset, epoch: row.epoch, timestamp: row.timestamp, is_control }
    }
}

/// Whether a metadata transaction can keep rows together that one batch cannot hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transactions {
    Unsupported,
    Possible,
    /// The input has begun one of its own.
    Open,
}

#[derive(Debug)]
pub struct Batcher {
    pub packer: Packer,
    options: Options,
    now: Timestamp,
    open: Option<Group>,
    last_offset: Option<Offset>,
    /// The input's epoch of the last batch.
    last_epoch: Option<Epoch>,
    /// Whether the input's first epoch can stand as it is, because no node has used any.
    may_keep_epochs: bool,
    is_wrapping: bool,
    pub has_wrapped: bool,
    /// Whether rows that belong together were split over batches, with no transaction around them.
    pub has_split_unwrapped: bool,
}

impl Batcher {
    pub fn new(packer: Packer, options: Options, may_keep_epochs: bool) -> Self {
        Self {
            now: packer.timestamp,
            packer,
            options,
            open: None,
            last_offset: None,
            last_epoch: None,
            may_keep_epochs,
            is_wrapping: false,
            has_wrapped: false,
            has_split_unwrapped: false,
        }
    }

    /// Readies the batch that the row belongs in.
    pub fn enter(&mut self, row: &Row<'_>) {
        let group = Group::of(row);
        let goes_back = row.offset.is_some() && row.offset <= std::mem::replace(&mut self.last_offset, row.offset);
        if self.open == Some(group) && !goes_back {
            return;
        }
        self.end_group();
        self.open = Some(group);
        self.packer.timestamp = self.options.timestamp.or(row.timestamp).unwrap_or(self.now);
        // Elections only make sense with their epochs, so those keep their distances.
        if let Some(epoch) = row.epoch.filter(|_| self.options.with_control) {
            let step = self.last_epoch.replace(epoch).map(|last| (epoch - last).max(0));
            self.packer.epoch = match step {
                None if self.may_keep_epochs && self.packer.batch_count == 0 => epoch.max(Epoch(1)),
                step => self.packer.epoch + step.unwrap_or(0),
            };
        }
    }

    /// Adds a record to the batch that was entered, or to a new one if that is full.
    pub fn push(&mut self, control_key: Option<[u8; 4]>, value: &[u8], transactions: Transactions) {
        let is_copied = self.open.is_some_and(|group| group.base_offset.is_some());
        let most = if is_copied { i32::MAX } else { self.options.batch_records.unwrap_or(BATCH_RECORDS) };
        if !self.packer.has_room(value.len(), most) {
            let is_atomic = transactions == Transactions::Open || self.is_wrapping;
            if !is_atomic && self.options.batch_records.is_none() {
                self.is_wrapping = transactions == Transactions::Possible && !is_copied && control_key.is_none();
                self.has_split_unwrapped |= !self.is_wrapping;
                if self.is_wrapping {
                    let begin = BeginTransaction { name: Some("kraftlog produce".into()), ..Default::default() };
                    self.packer.push_ahead(&Versioned::new(Record::BeginTransaction(begin), 0));
                    self.has_wrapped = true;
                }
            }
            self.packer.end_batch();
        }
        self.packer.push_encoded(control_key, value);
    }

    pub fn end_group(&mut self) {
        self.packer.end_batch();
        if std::mem::take(&mut self.is_wrapping) {
            self.packer.push_all([Versioned::new(Record::EndTransaction(EndTransaction::default()), 0)]);
        }
        self.open = None;
    }
}
