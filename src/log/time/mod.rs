//! A time as people write it, and which moment of a log that is.

mod grammar;

use std::fmt;
use std::time::Duration;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousOffset, Offset as UtcOffset, TimeZone};
use jiff::{Span, SpanRelativeTo};

pub use self::grammar::parse_zone;
use crate::wire::Timestamp;
use crate::words;

const DAY_MS: i64 = 86_400_000;
/// A year in which every day exists.
const LEAP_YEAR: i16 = 2024;

/// Reads a length of time, such as `500ms`, `90s`, `1h30m` or `2 days`. It needs a unit, and cannot be negative.
pub fn parse_duration(text: &str) -> Option<Duration> {
    let span: Span = text.parse().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
}

pub(super) fn parse_milliseconds(text: &str) -> Option<i64> {
    parse_duration(text)?.as_millis().try_into().ok()
}

/// The milliseconds that a time stands for. `05:47` is a whole minute, and a date is a whole day.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Period {
    pub first: Timestamp,
    pub last: Timestamp,
}

impl Period {
    pub fn instant(time: Timestamp) -> Self {
        Self { first: time, last: time }
    }

    pub fn is_day(self) -> bool {
        // A day on which the clocks change is shorter than others.
        self.last - self.first > DAY_MS / 2
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum WrittenTime {
    Fixed(Period),
    /// Such as `5 minutes ago`, counted from this machine's clock.
    Ago(Timestamp),
    /// It may leave the zone to `--tz`, and the day to the log.
    Calendar(CalendarTime),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct CalendarTime {
    day: Day,
    /// `None` for the whole day.
    time: Option<TimeOfDay>,
    utc_offset: Option<UtcOffset>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Day {
    Known(Date),
    InAnyYear { month: i8, day: i8 },
    Any,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct TimeOfDay {
    time: Time,
    /// Of its last unit: 60,000 for `05:47`.
    length_ms: i64,
}

impl CalendarTime {
    /// The period that it names by itself, if it is complete and occurs once.
    pub fn only_reading(self, zone: &TimeZone) -> Option<Period> {
        let Day::Known(date) = self.day else { return None };
        match self.readings_on(date, &self.zone_or(zone))[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// What it can mean in a log that covers `covered`, earliest first. If any lies in the log, the others are left out.
    pub fn readings(self, zone: &TimeZone, covered: Period) -> Vec<Period> {
        let zone = self.zone_or(zone);
        let mut readings: Vec<Period> =
            self.dates(&zone, covered).into_iter().flat_map(|date| self.readings_on(date, &zone)).collect();
        readings.sort_by_key(|reading| reading.first);
        if readings.iter().any(|reading| reading.overlaps(covered)) {
            readings.retain(|reading| reading.overlaps(covered));
        } else if readings.iter().all(|reading| reading.last < covered.first)
            || readings.iter().all(|reading| reading.first > covered.last)
        {
            // On one side of the log they all have the same effect.
            readings.truncate(1);
        }
        readings
    }

    fn zone_or(self, zone: &TimeZone) -> TimeZone {
        self.utc_offset.map_or_else(|| zone.clone(), TimeZone::fixed)
    }

    /// Three days or years are enough to show that there is more than one reading.
    fn dates(self, zone: &TimeZone, covered: Period) -> Vec<Date> {
        let [first, last] = [covered.first, covered.last].map(|time| zone.to_datetime(instant(time)).date());
        match self.day {
            Day::Known(date) => vec![date],
            Day::InAnyYear { month, day } => {
                let years = (first.year()..=last.year()).rev().take(3);
                years.filter_map(|year| Date::new(year, month, day).ok()).collect()
            }
            Day::Any => {
                let backwards = std::iter::successors(Some(last), |date| date.yesterday().ok());
                backwards.take_while(|date| *date >= first).take(3).collect()
            }
        }
    }

    /// There are two in the hour that repeats when the clocks go back.
    fn readings_on(self, date: Date, zone: &TimeZone) -> Vec<Period> {
        let Some(TimeOfDay { time, length_ms }) = self.time else {
            let [first, last] = [Time::MIN, Time::MAX].map(|time| timestamp(date.to_datetime(time), zone));
            return vec![Period { first, last }];
        };
        let local = date.to_datetime(time);
        let zones = match zone.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Fold { before, after } => vec![TimeZone::fixed(before), TimeZone::fixed(after)],
            _ => vec![zone.clone()],
        };
        let starts = zones.iter().map(|zone| timestamp(local, zone));
        starts.map(|first| Period { first, last: first + (length_ms - 1) }).collect()
    }
}

impl fmt::Display for CalendarTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let day = match self.day {
            Day::Known(date) => Some(date.to_string()),
            Day::InAnyYear { month, day } => {
                Date::new(LEAP_YEAR, month, day).ok().map(|date| date.strftime("%b %-d").to_string())
            }
            Day::Any => None,
        };
        let time = self.time.map(|TimeOfDay { time, .. }| time.to_string());
        f.write_str(&words::join(day.into_iter().chain(time), " "))
    }
}

/// Only the years beyond ±9999 fail to convert, and no log reaches them.
fn timestamp(local: DateTime, zone: &TimeZone) -> Timestamp {
    let beyond = i64::MAX * i64::from(local.year().signum());
    Timestamp(zone.to_timestamp(local).map_or(beyond, |time| time.as_millisecond()))
}

fn instant(time: Timestamp) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(time.0).unwrap_or_default()
}

/// For a message. It also works as a POINT, in any zone.
pub(super) fn spell(time: Timestamp, zone: &TimeZone) -> String {
    match jiff::Timestamp::from_millisecond(time.0) {
        Ok(instant) => format!("{:.3}", instant.display_with_offset(zone.to_offset(instant))),
        Err(_) => format!("@{time}"),
    }
}
