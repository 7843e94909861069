//! Products that are built on Apache Kafka, and put records of their own into the metadata log.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Vendor {
    AutoMq,
    Confluent,
}

impl Vendor {
    /// The one that finalizes a feature of this name. Confluent's stands in for `metadata.version`.
    pub fn with_feature(name: &str) -> Option<Self> {
        match name {
            "automq.version" => Some(Self::AutoMq),
            "confluent.metadata.version" => Some(Self::Confluent),
            _ => None,
        }
    }

    /// Whose record it is, if Apache Kafka has no such type. `declared` is the vendor whose feature the log sets.
    pub fn with_record_type(key: u32, declared: Option<Self>) -> Option<Self> {
        match (key, declared) {
            // Its types are not published.
            (_, Some(Self::Confluent)) => Some(Self::Confluent),
            // These need no feature, which a lone segment does not show.
            (501..=518 | 600, _) => Some(Self::AutoMq),
            // Room for those that it has yet to add.
            (500..700, Some(Self::AutoMq)) => Some(Self::AutoMq),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::AutoMq => "AutoMQ",
            Self::Confluent => "Confluent Server",
        }
    }
}

impl fmt::Display for Vendor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
