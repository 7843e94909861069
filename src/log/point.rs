//! A POINT: how people name a place in the log, and which offset that is.

use std::ops::Range;

use jiff::tz::TimeZone;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::i64 as signed;
use nom::combinator::{all_consuming, rest, value, verify};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::time::{Period, WrittenTime, parse_milliseconds, spell};
use super::{Log, Mark};
use crate::advice::Advice;
use crate::files::ReadError;
use crate::wire::{Offset, Timestamp};
use crate::words;

/// The years in which a log can have been written, counted since 1970: from before KRaft, in 2020, to 2100.
const LIKELY_SECONDS: Range<i64> = 1_600_000_000..4_102_444_800;
const LIKELY_MILLISECONDS: Range<i64> = LIKELY_SECONDS.start * 1000..LIKELY_SECONDS.end * 1000;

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
    /// An offset, unless it is a time that the log's offsets do not reach.
    Number(i64),
    /// After `@`: milliseconds since 1970, unless it can only be seconds.
    SinceEpoch(i64),
    Time(WrittenTime),
    OffsetsBeforeEnd(i64),
    MillisecondsBeforeEnd(i64),
}

#[derive(Debug, thiserror::Error)]
pub enum PointError {
    #[error("'{0}' is not a point in the log")]
    Syntax(String),
    #[error("'{typed}' can mean {} or {}", readings[0], readings[1])]
    Ambiguous { typed: String, readings: [String; 2] },
    #[error("{number} can mean an offset that this log does not reach, or the time {time} in seconds since 1970")]
    OffsetOrSeconds { number: i64, time: String },
    #[error("'{0}' is not a time zone that this machine knows")]
    UnknownZone(String),
    #[error("a time in the zone {0} needs its date")]
    ZoneWithoutDate(String),
    #[error("{point} is outside what can be {verb}: {available}")]
    OutOfRange { point: String, verb: &'static str, available: String, counts_from_now: bool },
    #[error(
        "no state can be rebuilt from {path}: it starts at offset {start}, and the snapshot or segments before it are not there"
    )]
    NoBeginning { path: String, start: Offset },
    #[error(transparent)]
    Storage(#[from] ReadError),
}

impl Advice for PointError {
    fn hint(&self) -> String {
        match self {
            Self::Syntax(_) => "give an offset such as 285; a time such as 05:47, '2026-12-25 05:47:15' or \
                '5 minutes ago'; start or end; or a distance from the end, such as end-100 or end-15m"
                .into(),
            Self::Ambiguous { .. } => "write the one that you mean, as it stands here".into(),
            Self::OffsetOrSeconds { number, .. } => format!("write @{number} for the time, or `end` for the log's end"),
            Self::UnknownZone(_) => {
                "write its distance from UTC, such as +02:00, or a name such as Europe/Berlin".into()
            }
            Self::ZoneWithoutDate(_) => "write the date too, or give the zone with --tz".into(),
            Self::OutOfRange { counts_from_now: true, .. } => {
                "`ago` counts back from now; to count back from the log's last record, write for example end-5m".into()
            }
            Self::OutOfRange { .. } => {
                "choose a point in that range; another node's copy may reach further, and so may --include-deleted"
                    .into()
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
        let after_before = text.trim().strip_prefix("before:");
        let is_before = after_before.is_some();
        let bare = without_surroundings(after_before.unwrap_or(text));
        if let Ok((_, anchor)) = all_consuming(counted_anchor).parse(bare) {
            return Ok(Self { anchor, is_before });
        }
        match bare.parse() {
            Ok(time) => Ok(Self { anchor: Anchor::Time(time), is_before }),
            Err(PointError::Syntax(_)) => Err(PointError::Syntax(text.to_owned())),
            Err(error) => Err(error),
        }
    }
}

/// Drops what people paste along with a time: the quotes of JSON, and the brackets and the message of a server's log.
fn without_surroundings(text: &str) -> &str {
    const LEVELS: [&str; 6] = [" TRACE", " DEBUG", " INFO", " WARN", " ERROR", " FATAL"];
    let end = LEVELS.iter().filter_map(|level| text.find(level)).min().unwrap_or(text.len());
    let text = text[..end].trim().trim_end_matches(',').trim_matches('"').trim_start_matches('[');
    text.strip_suffix(']').filter(|inner| !inner.contains('[')).unwrap_or(text)
}

fn counted_anchor(text: &str) -> IResult<&str, Anchor> {
    let natural = || verify(signed, |number| *number >= 0);
    alt((
        preceded(tag("end-"), rest).map_opt(parse_milliseconds).map(Anchor::MillisecondsBeforeEnd),
        preceded(tag("end-"), natural()).map(Anchor::OffsetsBeforeEnd),
        value(Anchor::OffsetsBeforeEnd(0), tag("end")),
        value(Anchor::Start, tag("start")),
        preceded(tag("@"), signed).map(Anchor::SinceEpoch),
        natural().map(Anchor::Number),
    ))
    .parse(text)
}

/// What a point is given as, which decides the moment that a date stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The day's first moment.
    At,
    /// The day's first moment, or the log's if it began on that day.
    From,
    /// The day's last moment.
    To,
}

/// An anchor with the zone and the log worked in.
#[derive(Clone, Copy)]
enum Target {
    Start,
    /// As it was given.
    Offset(Offset),
    /// Counted back from the end, so it may lie before the start.
    FromEnd(Offset),
    Time(Period),
}

impl Point {
    pub const END: Self = Self { anchor: Anchor::OffsetsBeforeEnd(0), is_before: false };
    pub const START: Self = Self { anchor: Anchor::Start, is_before: false };

    pub fn at_offset(offset: Offset) -> Self {
        Self { anchor: Anchor::Offset(offset), is_before: false }
    }

    pub fn at_time(time: Timestamp) -> Self {
        Self { anchor: Anchor::Time(WrittenTime::Fixed(Period::instant(time))), is_before: false }
    }

    /// The state before this point's batch.
    pub fn before(self) -> Self {
        Self { is_before: true, ..self }
    }

    /// Whether it is like `5 minutes ago`, and so means another moment each time that it is typed.
    pub fn counts_from_now(self) -> bool {
        matches!(self.anchor, Anchor::Time(WrittenTime::Ago(_)))
    }

    /// The offset, if the point is nothing but that. The log need not hold it.
    pub fn plain_offset(self, log: &Log, zone: &TimeZone) -> Result<Option<Offset>, PointError> {
        if self.is_before || !matches!(self.anchor, Anchor::Offset(_) | Anchor::Number(_)) {
            return Ok(None);
        }
        Ok(if let Target::Offset(offset) = self.target(log, zone)? { Some(offset) } else { None })
    }

    /// For `--at`: the offset of the last record in the state, which is -1 before the first.
    ///
    /// Plain `end` gives `Offset::MAX` without reading the log, since a replay stops there by itself.
    pub fn state_offset(self, log: &Log, zone: &TimeZone) -> Result<Offset, PointError> {
        self.state_offset_as(Role::At, log, zone)
    }

    /// Like [`Self::state_offset`], for either of two states that are compared.
    pub fn state_offset_as(self, role: Role, log: &Log, zone: &TimeZone) -> Result<Offset, PointError> {
        let earliest = earliest_state(log)?;
        if self == Self::END || self == Self::START && log.unplaced_snapshot().is_some() {
            return Ok(Offset::MAX);
        }
        let (target, start) = (self.target(log, zone)?, earliest.max(Offset::ZERO));
        if let Some(offset) = self.last_included(log, target, start, role)?.filter(|offset| *offset >= earliest)
            && (self.is_before || holds(log, offset)?)
        {
            return Ok(offset);
        }
        // We print the log's start without its milliseconds, and that must work as a point too.
        if let Target::Time(period) = target
            && !self.is_before
            && (role == Role::From || !period.is_day())
            && last_offset_by(log, period.last)?.is_some_and(|last| last >= start)
        {
            return Ok(start);
        }
        Err(self.out_of_range(log, zone, target, "rebuilt", start))
    }

    /// For `--from`: the first offset included.
    pub fn first_record(self, log: &Log, zone: &TimeZone) -> Result<Offset, PointError> {
        let (target, start) = (self.target(log, zone)?, log.start_offset().unwrap_or(Offset::ZERO));
        let offset = match target {
            _ if self.is_before => self.last_included(log, target, start, Role::From)?.map(|before| before + 1),
            Target::Start => Some(start),
            Target::Offset(offset) => Some(offset),
            Target::FromEnd(offset) => Some(offset.max(start)),
            Target::Time(period) => log
                .find(log.place_before(Offset::ZERO), |batch| batch.max_timestamp() >= period.first)?
                .map(|(first, _)| first.offset),
        };
        match offset {
            Some(offset) if self == Self::START || offset >= start && holds(log, offset)? => Ok(offset),
            _ => Err(self.out_of_range(log, zone, target, "read", start)),
        }
    }

    /// For `--to`: the last offset included. A date includes that day, and a point past the end means the end.
    pub fn last_record(self, log: &Log, zone: &TimeZone) -> Result<Offset, PointError> {
        if self == Self::END {
            return Ok(Offset::MAX);
        }
        let (target, start) = (self.target(log, zone)?, log.start_offset().unwrap_or(Offset::ZERO));
        self.last_included(log, target, start, Role::To)?
            .filter(|offset| *offset >= start - i64::from(self.is_before) || log.unplaced_snapshot().is_some())
            .ok_or_else(|| self.out_of_range(log, zone, target, "read", start))
    }

    fn last_included(self, log: &Log, target: Target, start: Offset, role: Role) -> Result<Option<Offset>, ReadError> {
        let offset = match target {
            Target::Start => Some(start),
            Target::Offset(offset) | Target::FromEnd(offset) => Some(offset).filter(|offset| *offset >= Offset::ZERO),
            Target::Time(day) if day.is_day() && role == Role::To && !self.is_before => last_offset_by(log, day.last)?,
            Target::Time(period) => last_offset_by(log, period.first)?,
        };
        let Some(offset) = offset else { return Ok(None) };
        if !self.is_before {
            return Ok(Some(offset));
        }
        let batch = log.find(log.place_near(offset), |batch| batch.last_offset() >= offset)?;
        Ok(batch.filter(|(first, _)| first.offset <= offset).map(|(first, _)| first.offset - 1))
    }

    fn target(self, log: &Log, zone: &TimeZone) -> Result<Target, PointError> {
        let instant = |time| Target::Time(Period::instant(time));
        Ok(match self.anchor {
            Anchor::Start => Target::Start,
            Anchor::Offset(offset) => Target::Offset(offset),
            Anchor::Number(number) => offset_or_time(number, log, zone)?,
            Anchor::SinceEpoch(number) if LIKELY_SECONDS.contains(&number) && covered(log)?.first.0 > number => {
                Target::Time(second(number))
            }
            Anchor::SinceEpoch(number) => instant(Timestamp(number)),
            Anchor::Time(time) => Target::Time(period_in(log, time, zone)?),
            Anchor::OffsetsBeforeEnd(count) => {
                Target::FromEnd(last_state(log)?.map_or(Offset(-1), |last| last.offset) - count)
            }
            Anchor::MillisecondsBeforeEnd(span) => {
                instant(last_state(log)?.map_or(Timestamp(0), |last| last.timestamp) - span)
            }
        })
    }

    fn out_of_range(self, log: &Log, zone: &TimeZone, target: Target, verb: &'static str, first: Offset) -> PointError {
        let available = match available(log, zone, first) {
            Ok(available) => available,
            Err(error) => return error.into(),
        };
        let anchor = match (self.anchor, target) {
            (Anchor::OffsetsBeforeEnd(count), _) => format!("end-{count}"),
            (Anchor::MillisecondsBeforeEnd(span), _) => format!("{} before the end", words::duration(span)),
            (_, Target::Start) => "the start".into(),
            (_, Target::Offset(offset) | Target::FromEnd(offset)) => format!("offset {offset}"),
            (_, Target::Time(period)) => spell(period.first, zone),
        };
        let point = if self.is_before { format!("the state before {anchor}") } else { anchor };
        PointError::OutOfRange { point, verb, available, counts_from_now: self.counts_from_now() }
    }
}

/// The offsets from `first` on and their times, in words.
fn available(log: &Log, zone: &TimeZone, first: Offset) -> Result<String, ReadError> {
    let Some(last) = last_state(log)? else { return Ok("the log is empty".into()) };
    if log.unplaced_snapshot().is_some() {
        return Ok("only `end`, whose offset is unknown".into());
    }
    let (offsets, until) = (words::offsets(first, last.offset), spell(last.timestamp, zone));
    Ok(match log.first_record()? {
        Some(start) if (start.offset - 1..=start.offset).contains(&first) => {
            format!("{offsets} ({} to {until})", spell(start.timestamp, zone))
        }
        _ => format!("{offsets} (until {until})"),
    })
}

fn offset_or_time(number: i64, log: &Log, zone: &TimeZone) -> Result<Target, PointError> {
    let may_be_time = LIKELY_MILLISECONDS.contains(&number) || LIKELY_SECONDS.contains(&number);
    if !may_be_time || holds(log, Offset(number))? {
        return Ok(Target::Offset(Offset(number)));
    }
    if LIKELY_MILLISECONDS.contains(&number) {
        return Ok(Target::Time(Period::instant(Timestamp(number))));
    }
    // A busy cluster does reach such offsets, so another copy of this log may have it.
    if second(number).overlaps(covered(log)?) {
        return Err(PointError::OffsetOrSeconds { number, time: spell(second(number).first, zone) });
    }
    Ok(Target::Offset(Offset(number)))
}

fn second(since_1970: i64) -> Period {
    let first = Timestamp(since_1970 * 1000);
    Period { first, last: first + 999 }
}

/// The one period that `time` names in this log.
fn period_in(log: &Log, time: WrittenTime, zone: &TimeZone) -> Result<Period, PointError> {
    let calendar = match time {
        WrittenTime::Fixed(period) => return Ok(period),
        WrittenTime::Ago(time) => return Ok(Period::instant(time)),
        WrittenTime::Calendar(calendar) => calendar,
    };
    if let Some(period) = calendar.only_reading(zone) {
        return Ok(period);
    }
    match calendar.readings(zone, covered(log)?)[..] {
        [] => Err(PointError::Syntax(calendar.to_string())),
        [only] => Ok(only),
        [.., one, other] => {
            let readings = [spell(one.first, zone), spell(other.first, zone)];
            Err(PointError::Ambiguous { typed: calendar.to_string(), readings })
        }
    }
}

/// From the log's first record or snapshot to its last.
fn covered(log: &Log) -> Result<Period, ReadError> {
    let mut times = Vec::new();
    times.extend(log.first_record()?.map(|first| first.timestamp));
    times.extend(last_state(log)?.map(|last| last.timestamp));
    if let Some(snapshot) = log.snapshots.first() {
        times.extend(snapshot.timestamp()?);
    }
    // Clocks can step back, so the last record need not be the latest.
    let (first, last) = (times.iter().min(), times.iter().max());
    Ok(Period { first: first.copied().unwrap_or_default(), last: last.copied().unwrap_or_default() })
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
