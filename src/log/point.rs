//! A POINT: how people name a place in the log, and which offset that is.

use std::time::Duration;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo};
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::i64 as signed;
use nom::combinator::{all_consuming, rest, value};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::{Log, Mark};
use crate::advice::Advice;
use crate::files::ReadError;
use crate::wire::{Offset, Timestamp};
use crate::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Point {
    anchor: Anchor,
    /// `before:`, which steps back to before the anchor's batch.
    is_before: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Anchor {
    Start,
    Offset(Offset),
    Instant(Timestamp),
    Local(DateTime),
    Day(Date),
    OffsetsBeforeEnd(i64),
    MillisecondsBeforeEnd(i64),
}

#[derive(Debug, thiserror::Error)]
pub enum PointError {
    #[error("'{0}' is not a point in the log")]
    Syntax(String),
    #[error("{point} is outside what can be {verb}: {available}")]
    OutOfRange { point: String, verb: &'static str, available: String },
    #[error(
        "no state can be rebuilt from {path}: it starts at offset {start}, without the snapshot or segments before it"
    )]
    NoBeginning { path: String, start: Offset },
    #[error(transparent)]
    Storage(#[from] ReadError),
}

pub const POINT_FORMS: &str = "an offset, a time (2026-12-25T05:46:56Z, '2026-12-25 05:46:56,291', 2026-12-25, @1798177616291), start, end, end-100, end-15m, or before: and any of these";

impl Advice for PointError {
    fn hint(&self) -> String {
        match self {
            Self::Syntax(_) => format!("give {POINT_FORMS}"),
            Self::OutOfRange { .. } => {
                "choose a point in that range; another node's copy, or --include-deleted, may reach further".into()
            }
            Self::NoBeginning { .. } => {
                "give the whole directory, or list this file's records with `kraftlog dump`".into()
            }
            Self::Storage(error) => error.hint(),
        }
    }
}

impl std::str::FromStr for Point {
    type Err = PointError;

    fn from_str(text: &str) -> Result<Self, PointError> {
        let anchor = text.trim().strip_prefix("before:");
        let is_before = anchor.is_some();
        // Kafka's server logs put the time in brackets, and people paste them along.
        let anchor = anchor.unwrap_or(text).trim().trim_start_matches('[');
        let anchor = anchor.strip_suffix(']').filter(|inner| !inner.contains('[')).unwrap_or(anchor);
        let anchor =
            all_consuming(counted_anchor).parse(anchor).ok().map(|(_, anchor)| anchor).or_else(|| time_anchor(anchor));
        anchor.map(|anchor| Self { anchor, is_before }).ok_or_else(|| PointError::Syntax(text.to_owned()))
    }
}

/// Reads a length of time, such as `500ms`, `90s`, `1h30m` or `2 days`. It needs a unit, and cannot be negative.
pub fn parse_duration(text: &str) -> Option<Duration> {
    let span: Span = text.parse().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
}

fn counted_anchor(text: &str) -> IResult<&str, Anchor> {
    let milliseconds = |text| parse_duration(text)?.as_millis().try_into().ok();
    let natural = || nom::combinator::verify(signed, |number| *number >= 0);
    alt((
        preceded(tag("end-"), rest).map_opt(milliseconds).map(Anchor::MillisecondsBeforeEnd),
        preceded(tag("end-"), natural()).map(Anchor::OffsetsBeforeEnd),
        value(Anchor::OffsetsBeforeEnd(0), tag("end")),
        value(Anchor::Start, tag("start")),
        preceded(tag("@"), signed).map(Timestamp).map(Anchor::Instant),
        natural().map(Offset).map(Anchor::Offset),
    ))
    .parse(text)
}

fn time_anchor(text: &str) -> Option<Anchor> {
    if let Ok(instant) = text.parse::<jiff::Timestamp>() {
        return Some(Anchor::Instant(Timestamp(instant.as_millisecond())));
    }
    let local: DateTime = text.parse().ok()?;
    Some(if text.contains(':') { Anchor::Local(local) } else { Anchor::Day(local.date()) })
}

/// Which moment of its day a bare date stands for.
#[derive(Clone, Copy)]
enum DayEdge {
    Start,
    End,
}

/// An anchor with the zone and the log's end worked in.
enum Target {
    Offset(Offset),
    Time(Timestamp),
}

impl Point {
    pub const END: Self = Self { anchor: Anchor::OffsetsBeforeEnd(0), is_before: false };
    pub const START: Self = Self { anchor: Anchor::Start, is_before: false };

    pub fn at_offset(offset: Offset) -> Self {
        Self { anchor: Anchor::Offset(offset), is_before: false }
    }

    pub fn at_time(time: Timestamp) -> Self {
        Self { anchor: Anchor::Instant(time), is_before: false }
    }

    /// For `--at`: the offset of the last record in the state, which is -1 before the first.
    ///
    /// Plain `end` gives `Offset::MAX` without reading the log, since a replay stops there by itself.
    pub fn state_offset(self, log: &Log, zone: &TimeZone) -> Result<Offset, PointError> {
        let earliest = earliest_state(log)?;
        if self == Self::END || self == Self::START && log.unplaced_snapshot().is_some() {
            return Ok(Offset::MAX);
        }
        let offset = self.last_included(log, zone, earliest.max(Offset::ZERO), DayEdge::Start)?;
        match offset.filter(|offset| *offset >= earliest) {
            Some(offset) if self.is_before || holds(log, offset)? => Ok(offset),
            _ => Err(self.out_of_range(log, zone, "rebuilt", earliest.max(Offset::ZERO))),
        }
    }

    /// For `--from`: the first offset included.
    pub fn first_record(self, log: &Log, zone: &TimeZone) -> Result<Offset, PointError> {
        let start = log.start_offset().unwrap_or(Offset::ZERO);
        let offset = match self.target(log, zone, start, DayEdge::Start)? {
            _ if self.is_before => self.last_included(log, zone, start, DayEdge::Start)?.map(|before| before + 1),
            Target::Offset(offset) if matches!(self.anchor, Anchor::Offset(_)) => Some(offset),
            Target::Offset(offset) => Some(offset.max(start)),
            Target::Time(time) => log
                .find(log.place_before(Offset::ZERO), |batch| batch.max_timestamp() >= time)?
                .map(|(first, _)| first.offset),
        };
        match offset {
            Some(offset) if self == Self::START || offset >= start && holds(log, offset)? => Ok(offset),
            _ => Err(self.out_of_range(log, zone, "read", start)),
        }
    }

    /// For `--to`: the last offset included. A date includes that day, and a point past the end means the end.
    pub fn last_record(self, log: &Log, zone: &TimeZone) -> Result<Offset, PointError> {
        let start = log.start_offset().unwrap_or(Offset::ZERO);
        if self == Self::END {
            return Ok(Offset::MAX);
        }
        let day_edge = if self.is_before { DayEdge::Start } else { DayEdge::End };
        let offset = self.last_included(log, zone, start, day_edge)?;
        offset
            .filter(|offset| *offset >= start - i64::from(self.is_before) || log.unplaced_snapshot().is_some())
            .ok_or_else(|| self.out_of_range(log, zone, "read", start))
    }

    fn last_included(
        self,
        log: &Log,
        zone: &TimeZone,
        start: Offset,
        day_edge: DayEdge,
    ) -> Result<Option<Offset>, ReadError> {
        let offset = match self.target(log, zone, start, day_edge)? {
            Target::Offset(offset) => Some(offset).filter(|offset| *offset >= Offset::ZERO),
            Target::Time(time) => last_offset_by(log, time)?,
        };
        let Some(offset) = offset else { return Ok(None) };
        if !self.is_before {
            return Ok(Some(offset));
        }
        let batch = log.find(log.place_near(offset), |batch| batch.last_offset() >= offset)?;
        Ok(batch.filter(|(first, _)| first.offset <= offset).map(|(first, _)| first.offset - 1))
    }

    fn target(self, log: &Log, zone: &TimeZone, start: Offset, day_edge: DayEdge) -> Result<Target, ReadError> {
        // Only the years beyond ±9999 fail to convert, and no log reaches them.
        let instant = |local: DateTime| {
            let beyond = i64::MAX * i64::from(local.year().signum());
            Timestamp(zone.to_timestamp(local).map_or(beyond, |time| time.as_millisecond()))
        };
        Ok(match self.anchor {
            Anchor::Start => Target::Offset(start),
            Anchor::Offset(offset) => Target::Offset(offset),
            Anchor::Instant(time) => Target::Time(time),
            Anchor::Local(local) => Target::Time(instant(local)),
            Anchor::Day(day) => match day_edge {
                DayEdge::Start => Target::Time(instant(day.to_datetime(Time::MIN))),
                DayEdge::End => Target::Time(instant(day.to_datetime(Time::MAX))),
            },
            Anchor::OffsetsBeforeEnd(count) => {
                Target::Offset(last_state(log)?.map_or(Offset(-1), |last| last.offset) - count)
            }
            Anchor::MillisecondsBeforeEnd(span) => {
                Target::Time(last_state(log)?.map_or(Timestamp(0), |last| last.timestamp) - span)
            }
        })
    }

    fn out_of_range(self, log: &Log, zone: &TimeZone, verb: &'static str, first: Offset) -> PointError {
        let time = |timestamp: Timestamp| {
            let instant = jiff::Timestamp::from_millisecond(timestamp.0).unwrap_or_default();
            format!("{:.3}", instant.display_with_offset(zone.to_offset(instant)))
        };
        let available = match (log.first_record(), last_state(log)) {
            (Err(error), _) | (_, Err(error)) => return error.into(),
            (_, Ok(None)) => "the log is empty".into(),
            _ if log.unplaced_snapshot().is_some() => "only `end`, whose offset is unknown".into(),
            (Ok(Some(start)), Ok(Some(last))) if first >= start.offset - 1 && first <= start.offset => {
                format!(
                    "{} ({} to {})",
                    words::offsets(first, last.offset),
                    time(start.timestamp),
                    time(last.timestamp)
                )
            }
            (_, Ok(Some(last))) => format!("{} (until {})", words::offsets(first, last.offset), time(last.timestamp)),
        };
        let anchor = match self.anchor {
            Anchor::Start => "the start".into(),
            Anchor::Offset(offset) => format!("offset {offset}"),
            Anchor::Instant(timestamp) => time(timestamp),
            Anchor::Local(local) => local.to_string(),
            Anchor::Day(day) => day.to_string(),
            Anchor::OffsetsBeforeEnd(count) => format!("end-{count}"),
            Anchor::MillisecondsBeforeEnd(span) => format!("{} before the end", words::duration(span)),
        };
        let point = if self.is_before { format!("the state before {anchor}") } else { anchor };
        PointError::OutOfRange { point, verb, available }
    }
}

/// The offset of the earliest state that the files allow: -1 if the log is there from 0, else a snapshot's last.
///
/// A directory that has lost its start also gives -1. Replaying it reports the hole and shows what survives.
pub fn earliest_state(log: &Log) -> Result<Offset, PointError> {
    match (log.start_offset(), log.snapshots.first()) {
        (Some(Offset::ZERO), _) | (None, None) => Ok(Offset(-1)),
        (None, Some(first)) => Ok(first.last_offset()),
        (Some(start), Some(_)) => {
            let usable = log.snapshots.iter().find(|snapshot| snapshot.id.end_offset >= start).or(log.snapshots.last());
            Ok(usable.map_or(Offset(-1), |snapshot| snapshot.last_offset()))
        }
        (Some(_), None) if log.is_whole => Ok(Offset(-1)),
        (Some(start), None) => Err(PointError::NoBeginning { path: log.path.display().to_string(), start }),
    }
}

/// The last record of the log, or of a snapshot that reaches further.
pub fn last_state(log: &Log) -> Result<Option<Mark>, ReadError> {
    let last = log.last_record()?;
    match log.snapshots.last().filter(|snapshot| last.is_none_or(|last| snapshot.last_offset() > last.offset)) {
        None => Ok(last),
        Some(snapshot) => {
            let offset = snapshot.last_offset();
            let timestamp = snapshot.timestamp()?.unwrap_or_default();
            Ok(Some(Mark { offset, base_offset: offset, epoch: snapshot.id.epoch, timestamp }))
        }
    }
}

/// Whether the log or a snapshot reaches `offset`.
fn holds(log: &Log, offset: Offset) -> Result<bool, ReadError> {
    Ok(log.snapshots.last().is_some_and(|snapshot| snapshot.last_offset() >= offset)
        || log.segments.last().is_some_and(|segment| segment.base_offset > offset)
        || log.find(log.place_near(offset), |batch| batch.last_offset() >= offset)?.is_some())
}

/// The last offset before the first batch stamped later than `time`. Clocks step back, so there is no bisecting.
fn last_offset_by(log: &Log, time: Timestamp) -> Result<Option<Offset>, ReadError> {
    let mut last = None;
    let later = log.find(log.place_not_after(time), |batch| {
        let is_later = batch.max_timestamp() > time;
        if !is_later {
            last = Some(batch.last_offset());
        }
        is_later
    })?;
    let limit = later.map_or(Offset::MAX, |(first, _)| first.offset);
    for snapshot in log.snapshots.iter().filter(|snapshot| snapshot.id.end_offset <= limit) {
        if last < Some(snapshot.last_offset()) && snapshot.timestamp()?.is_some_and(|stamped| stamped <= time) {
            last = Some(snapshot.last_offset());
        }
    }
    Ok(last)
}
