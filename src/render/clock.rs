//! Times in the zone that the user asked for.

use jiff::tz::TimeZone;

use crate::wire::Timestamp;

#[derive(Debug, Clone)]
pub struct Clock {
    pub zone: TimeZone,
}

impl Default for Clock {
    fn default() -> Self {
        Self { zone: TimeZone::UTC }
    }
}

impl Clock {
    /// `2026-12-25T05:46:56.291Z`, or with the zone's offset.
    pub fn rfc3339(&self, timestamp: Timestamp) -> String {
        self.spell(timestamp, |instant| match self.zone.to_offset(instant) {
            offset if offset.is_zero() => format!("{instant:.3}"),
            offset => format!("{:.3}", instant.display_with_offset(offset)),
        })
    }

    /// `2026-12-25 05:46:56.291`, which also works as a POINT.
    pub fn full(&self, timestamp: Timestamp) -> String {
        self.spell(timestamp, |instant| format!("{:.3}", self.zone.to_datetime(instant)).replacen('T', " ", 1))
    }

    /// `2026-12-25 05:46:56`.
    pub fn to_the_second(&self, timestamp: Timestamp) -> String {
        self.spell(timestamp, |instant| format!("{:.0}", self.zone.to_datetime(instant)).replacen('T', " ", 1))
    }

    /// `05:46:56.291`.
    pub fn time_of_day(&self, timestamp: Timestamp) -> String {
        self.spell(timestamp, |instant| format!("{:.3}", self.zone.to_datetime(instant).time()))
    }

    /// `UTC`, `Europe/Berlin` or `+02`.
    pub fn zone_name(&self) -> String {
        let offset = || self.zone.to_fixed_offset().map_or("local time".into(), |offset| offset.to_string());
        self.zone.iana_name().map_or_else(offset, str::to_owned)
    }

    /// A number that is no date stays a number.
    fn spell(&self, timestamp: Timestamp, spell: impl FnOnce(jiff::Timestamp) -> String) -> String {
        jiff::Timestamp::from_millisecond(timestamp.0).map_or_else(|_| format!("@{timestamp}"), spell)
    }
}

/// The spelling of the last time that was asked for. The records of a batch share theirs.
#[derive(Debug, Clone, Default)]
pub struct LastTime {
    timestamp: Option<Timestamp>,
    text: String,
}

impl LastTime {
    /// `spell` must be the same in every call.
    #[inline]
    pub fn spelling(&mut self, timestamp: Timestamp, spell: impl FnOnce() -> String) -> &str {
        if self.timestamp != Some(timestamp) {
            (self.timestamp, self.text) = (Some(timestamp), spell());
        }
        &self.text
    }
}
