//! A batch in the current format, or a message in one of the two before it.

use super::frame::Reason;
use super::legacy::Message;
use crate::log::batch::{Batch, HEADER_BYTES, MAGIC, MAGIC_POSITION};

pub enum AnyBatch<'a> {
    /// Magic 2, and as in Kafka any higher one.
    Current {
        /// Spans at least a header, and so more than `size` if that is too small.
        batch: Batch<'a>,
        size: usize,
    },
    Legacy(Message<'a>),
}

impl<'a> AnyBatch<'a> {
    /// `bytes` starts with a batch of `size`, and goes on with what follows it in the file.
    #[inline]
    pub fn new(bytes: &'a [u8], size: usize) -> Result<Self, Reason> {
        let found = match bytes.get(MAGIC_POSITION) {
            Some(&magic) if magic as i8 >= MAGIC as i8 => {
                bytes.get(..size.max(HEADER_BYTES)).and_then(Batch::spanning).map(|batch| Self::Current { batch, size })
            }
            _ => bytes.get(..size).and_then(Message::new).map(Self::Legacy),
        };
        found.ok_or_else(|| "the file ends inside a batch's header".into())
    }
}
