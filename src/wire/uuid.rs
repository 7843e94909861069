//! Kafka's 128-bit ids.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A topic, directory, incarnation or ACL id, shown as 22 characters of URL-safe base64.
// Signed halves give the order in which Kafka sorts them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uuid {
    high: i64,
    low: i64,
}

impl Uuid {
    pub(crate) const TEXT_BYTES: usize = 22;
    /// No id. As a replica's directory: not yet known (Kafka's MIGRATING).
    pub const ZERO: Self = Self::from_halves(0, 0);
    /// As a replica's directory: the broker has not chosen one yet.
    pub const UNASSIGNED_DIRECTORY: Self = Self::from_halves(0, 1);
    /// As a replica's directory: one that has failed.
    pub const LOST_DIRECTORY: Self = Self::from_halves(0, 2);
    /// The id of `__cluster_metadata`.
    pub const METADATA_TOPIC: Self = Self::from_halves(0, 1);

    /// From the most and the least significant 64 bits.
    pub const fn from_halves(high: i64, low: i64) -> Self {
        Self { high, low }
    }

    /// From its bytes on the wire.
    #[inline]
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        let whole = u128::from_be_bytes(bytes);
        Self::from_halves((whole >> 64) as i64, whole as i64)
    }

    /// Its bytes on the wire.
    #[inline]
    pub fn to_bytes(self) -> [u8; 16] {
        (u128::from(self.high as u64) << 64 | u128::from(self.low as u64)).to_be_bytes()
    }

    /// Reads the text form. Like Kafka, it allows padding and ignores the last character's spare bits.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.strip_suffix("==").unwrap_or(text);
        let whole_groups =
            URL_SAFE_NO_PAD.decode(format!("{text}AA")).ok().filter(|_| text.len() == Self::TEXT_BYTES)?;
        whole_groups.first_chunk().copied().map(Self::from_bytes)
    }

    /// Whether Kafka keeps this id for a special meaning among directory ids.
    pub fn is_reserved_directory(self) -> bool {
        self.high == 0 && self.low < 100
    }

    /// The text form, without an allocation.
    #[inline]
    pub(crate) fn to_ascii(self) -> [u8; Self::TEXT_BYTES] {
        const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
        // A dump prints one for each record, and the general encoder takes several times as long.
        let bits = u128::from_be_bytes(self.to_bytes());
        std::array::from_fn(|index| match index {
            21 => DIGITS[(bits as usize & 3) << 4],
            _ => DIGITS[(bits >> (122 - 6 * index)) as usize & 63],
        })
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.to_ascii()))
    }
}

impl fmt::Debug for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Uuid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Uuid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| serde::de::Error::custom(format!("{text} is not an id")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_unpadded_url_safe_base64() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let id = Uuid::from_halves(rng.i64(..), rng.i64(..));
            assert_eq!(id.to_string(), URL_SAFE_NO_PAD.encode(id.to_bytes()));
            assert_eq!(Uuid::parse(&id.to_string()), Some(id));
        }
        assert_eq!(Uuid::parse("AAAAAAAAAAAAAAAAAAAAAQ=="), Some(Uuid::METADATA_TOPIC));
        assert_eq!(Uuid::parse("AAAAAAAAAAAAAAAAAAAAAR"), Some(Uuid::METADATA_TOPIC));
        assert_eq!(Uuid::parse("orders"), None);
    }
}
