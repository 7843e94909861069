//! How long something lasted, as far as the log can tell.

use crate::wire::Offset;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Length {
    pub ms: i64,
    /// It may have lasted longer: it touches a [`BlindSpot`], or the end of what was read.
    pub may_be_longer: bool,
    /// It ended somewhere among records that are lost.
    pub may_be_shorter: bool,
}

impl Length {
    pub fn at_least(ms: i64) -> Self {
        Self { ms, may_be_longer: true, may_be_shorter: false }
    }

    #[inline]
    pub fn longer(self, other: Self) -> Self {
        let longer = std::cmp::max_by_key(self, other, |length| (length.ms, !length.may_be_shorter));
        Self { may_be_longer: self.may_be_longer || other.may_be_longer, ..longer }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            ms: self.ms.saturating_add(other.ms),
            may_be_longer: self.may_be_longer || other.may_be_longer,
            may_be_shorter: self.may_be_shorter || other.may_be_shorter,
        }
    }
}

/// A stretch in which the log shows nothing: a silence, lost records, or the time before a snapshot.
#[derive(Debug, Clone, Copy)]
pub struct BlindSpot {
    /// The last record before it.
    pub after: Offset,
    /// The end of the batch that follows it. What that batch shows may have begun earlier.
    pub through: Offset,
}
