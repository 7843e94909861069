//! What the flags of `produce` choose.

use crate::wire::Timestamp;

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    pub with_control: bool,
    pub unchecked: bool,
    pub risks_fork: bool,
    /// For every batch, whatever its rows say.
    pub timestamp: Option<Timestamp>,
    pub seed: Option<u64>,
    /// Gives up atomicity for batches of this size.
    pub batch_records: Option<i32>,
    pub segment_bytes: Option<usize>,
}
