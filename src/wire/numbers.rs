//! Offsets, epochs, node ids and times. Each has a type of its own, so that none can stand in for another.

use std::fmt;
use std::num::ParseIntError;
use std::ops::{Add, AddAssign, Sub, SubAssign};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Declares numbers that print, parse and serialize as the integers that they wrap.
macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident($raw:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub $raw);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.0, f)
            }
        }

        // As the bare number too, so that a list of them reads `[1, 2]`.
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl FromStr for $name {
            type Err = ParseIntError;

            fn from_str(text: &str) -> Result<Self, ParseIntError> {
                text.parse().map(Self)
            }
        }

        impl From<$name> for i64 {
            #[inline]
            fn from(number: $name) -> Self {
                number.0.into()
            }
        }
    )*};
}

/// Lets a number move by a distance, and gives the distance between two.
///
/// The arithmetic saturates, because a damaged file can hold any value.
macro_rules! with_distances {
    ($($name:ident($raw:ty)),*) => {$(
        impl Add<$raw> for $name {
            type Output = Self;

            #[inline]
            fn add(self, distance: $raw) -> Self {
                Self(self.0.saturating_add(distance))
            }
        }

        impl Sub<$raw> for $name {
            type Output = Self;

            #[inline]
            fn sub(self, distance: $raw) -> Self {
                Self(self.0.saturating_sub(distance))
            }
        }

        impl Sub for $name {
            type Output = $raw;

            #[inline]
            fn sub(self, other: Self) -> $raw {
                self.0.saturating_sub(other.0)
            }
        }

        impl AddAssign<$raw> for $name {
            #[inline]
            fn add_assign(&mut self, distance: $raw) {
                *self = *self + distance;
            }
        }

        impl SubAssign<$raw> for $name {
            #[inline]
            fn sub_assign(&mut self, distance: $raw) {
                *self = *self - distance;
            }
        }
    )*};
}

numbers! {
    /// A record's place in the metadata log.
    Offset(i64);
    /// A message's place in a topic's partition.
    PartitionOffset(i64);
    /// The term of a leader of the controller quorum.
    Epoch(i32);
    /// The term of a partition's leader.
    LeaderEpoch(i32);
    /// Rises with every change to a partition.
    PartitionEpoch(i32);
    /// Tells one registration of a broker from the next.
    BrokerEpoch(i64);
    /// A broker's or controller's `node.id`.
    NodeId(i32);
    /// Milliseconds since 1970-01-01 UTC.
    Timestamp(i64);
}

with_distances!(Offset(i64), PartitionOffset(i64), Epoch(i32), LeaderEpoch(i32), PartitionEpoch(i32), Timestamp(i64));

impl Offset {
    pub const ZERO: Self = Self(0);
    /// As in Kafka's protocol. Only its name places a snapshot in the log, so a renamed one stands here.
    pub const UNKNOWN: Self = Self(-1);
    pub const MIN: Self = Self(i64::MIN);
    pub const MAX: Self = Self(i64::MAX);
}

impl Timestamp {
    pub const MIN: Self = Self(i64::MIN);
    pub const MAX: Self = Self(i64::MAX);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_on_damaged_values_does_not_overflow() {
        assert_eq!(Offset::MAX + 1, Offset::MAX);
        assert_eq!(Offset::MIN - 1, Offset::MIN);
        assert_eq!(Timestamp::MAX - Timestamp(-5), i64::MAX);
        assert_eq!(Offset(7) - Offset(9), -2);
    }
}
