//! Where a batch ends, by the rules of Kafka's `FileLogInputStream`. No checksum has a say.

use crate::log::batch::{Batch, MAGIC_POSITION, PREFIX_BYTES, SMALLEST_LENGTH};
use crate::wire::Reader;

/// Why Kafka's tool would throw here.
pub type Reason = String;

/// The size of the batch that starts `bytes`, or `None` if it does not end within `room` bytes.
#[inline]
pub fn batch_size(bytes: &[u8], room: u64) -> Result<Option<usize>, Reason> {
    let length = bytes.get(8..).and_then(|rest| Reader::new(rest).i32().ok());
    match length {
        _ if room <= MAGIC_POSITION as u64 + 1 => Ok(None),
        Some(length @ ..SMALLEST_LENGTH) => Err(format!("a batch has length {length}, less than any record takes")),
        length => Ok(length.map(|length| length as usize + PREFIX_BYTES).filter(|size| *size as u64 <= room)),
    }
}

/// Unlike [`Batch::last_offset`], it overflows as Java does.
#[inline]
pub fn last_offset(batch: &Batch<'_>) -> i64 {
    batch.base_offset.0.wrapping_add(batch.last_offset_delta().into())
}

/// Sequence numbers wrap from the highest to 0.
#[inline]
pub fn advance_sequence(sequence: i32, by: i32) -> i32 {
    let sum = sequence.wrapping_add(by);
    if sequence > i32::MAX.wrapping_sub(by) { sum.wrapping_add(i32::MIN) } else { sum }
}

pub fn rewind_sequence(sequence: i32, by: i32) -> i32 {
    let difference = sequence.wrapping_sub(by);
    if sequence < by { difference.wrapping_add(i32::MIN) } else { difference }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_wrap_to_zero() {
        assert_eq!(
            [advance_sequence(5, 2), advance_sequence(i32::MAX, 1), advance_sequence(i32::MAX - 1, 4)],
            [7, 0, 2]
        );
        assert_eq!([rewind_sequence(7, 2), rewind_sequence(0, 1), rewind_sequence(2, 4)], [5, i32::MAX, i32::MAX - 1]);
    }
}
