//! The ways to write a time: those that people type, that we print, and that logs and other tools print.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset as UtcOffset, TimeZone};
use nom::branch::alt;
use nom::bytes::complete::{tag_no_case, take_till1, take_while_m_n};
use nom::character::complete::{alpha1, char, digit1, one_of, space0, space1};
use nom::combinator::{all_consuming, opt, value};
use nom::error::Error;
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use super::{CalendarTime, Day, LEAP_YEAR, Period, TimeOfDay, WrittenTime, parse_milliseconds, spell};
use crate::log::PointError;
use crate::wire::Timestamp;

const MONTHS: &str = "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

impl std::str::FromStr for WrittenTime {
    type Err = PointError;

    fn from_str(text: &str) -> Result<Self, PointError> {
        if let Some(milliseconds) = milliseconds_ago(text) {
            return Ok(Self::Ago(Timestamp(jiff::Timestamp::now().as_millisecond()) - milliseconds));
        }
        if let Ok((_, time)) = all_consuming(seconds_with_fraction).parse(text) {
            return Ok(Self::Fixed(Period::instant(time)));
        }
        if let Ok((_, parts)) = all_consuming(parts).parse(text)
            && let Some(written) = parts.understand(text)?
        {
            return Ok(written);
        }
        by_the_standard(text).ok_or_else(|| PointError::Syntax(text.to_owned()))
    }
}

fn milliseconds_ago(text: &str) -> Option<i64> {
    match text {
        "now" => Some(0),
        _ => parse_milliseconds(text.strip_suffix("ago").or(text.strip_prefix("now-"))?.trim()),
    }
}

/// Such as `1798177715.032`, as a gauge prints it.
fn seconds_with_fraction(text: &str) -> IResult<&str, Timestamp> {
    (opt(char('@')), number::<i64>(10, 10), char('.'), milliseconds)
        .map(|(_, seconds, _, milliseconds)| Timestamp(seconds * 1000 + i64::from(milliseconds)))
        .parse(text)
}

/// The rarer forms of ISO 8601 and RFC 9557, such as `20261225T054715Z` and `2026-12-25T05:47:15Z[UTC]`.
fn by_the_standard(text: &str) -> Option<WrittenTime> {
    if let Ok(instant) = text.parse::<jiff::Timestamp>() {
        return Some(WrittenTime::Fixed(Period::instant(Timestamp(instant.as_millisecond()))));
    }
    let local: DateTime = text.parse().ok()?;
    let has_time = text.contains(':') || local.time() != Time::MIN;
    let time = has_time.then_some(TimeOfDay { time: local.time(), length_ms: 1 });
    Some(WrittenTime::Calendar(CalendarTime { day: Day::Known(local.date()), time, utc_offset: None }))
}

/// Reads `UTC`, an offset such as `+02:00` or `UTC+2`, or a name such as `Europe/Berlin`.
pub fn parse_zone(text: &str) -> Option<TimeZone> {
    if ["utc", "gmt", "z"].contains(&text.to_lowercase().as_str()) {
        return Some(TimeZone::UTC);
    }
    match all_consuming(utc_offset).parse(text) {
        Ok((_, offset)) => Some(TimeZone::fixed(offset)),
        Err(_) => TimeZone::get(text).ok(),
    }
}

fn utc_offset(text: &str) -> IResult<&str, UtcOffset> {
    let prefix = opt(alt((tag_no_case("utc"), tag_no_case("gmt"))));
    let sign = alt((value(1, char('+')), value(-1, char('-'))));
    let minutes = opt(preceded(opt(char(':')), number::<i32>(2, 2)));
    (prefix, sign, number::<i32>(1, 2), minutes)
        .map_opt(|(_, sign, hours, minutes)| {
            UtcOffset::from_seconds(sign * (hours * 3600 + minutes.unwrap_or(0) * 60)).ok()
        })
        .parse(text)
}

struct Parts<'a> {
    date: Option<WrittenDate>,
    time: Option<TimeOfDay>,
    zone: Option<&'a str>,
}

#[derive(Clone, Copy)]
enum WrittenDate {
    Clear(Day),
    /// `03/04/2026` is in March for some, and in April for others.
    Either(Date, Date),
}

impl Parts<'_> {
    /// `None` if what stands in the zone's place looks like none.
    fn understand(self, typed: &str) -> Result<Option<WrittenTime>, PointError> {
        let ambiguous = |readings| PointError::Ambiguous { typed: typed.to_owned(), readings };
        let day = match self.date {
            None => Day::Any,
            Some(WrittenDate::Clear(day)) => day,
            Some(WrittenDate::Either(one, other)) => return Err(ambiguous([one.to_string(), other.to_string()])),
        };
        let local = CalendarTime { day, time: self.time, utc_offset: None };
        let Some(name) = self.zone else { return Ok(Some(WrittenTime::Calendar(local))) };
        let zone = match parse_zone(name) {
            Some(zone) => zone,
            None if name.chars().all(|letter| letter.is_ascii_uppercase()) => {
                return Err(PointError::UnknownZone(name.to_owned()));
            }
            None => return Ok(None),
        };
        if let Ok(offset) = zone.to_fixed_offset() {
            return Ok(Some(WrittenTime::Calendar(CalendarTime { utc_offset: Some(offset), ..local })));
        }
        let Day::Known(date) = day else { return Err(PointError::ZoneWithoutDate(name.to_owned())) };
        match local.readings_on(date, &zone)[..] {
            [one, other] => Err(ambiguous([spell(one.first, &zone), spell(other.first, &zone)])),
            ref readings => Ok(readings.first().copied().map(WrittenTime::Fixed)),
        }
    }
}

fn parts(text: &str) -> IResult<&str, Parts<'_>> {
    let weekday = opt(terminated(name_among(WEEKDAYS), gap));
    let between = alt((gap, value((), one_of("Tt"))));
    let date_and_time = (date, between, time_of_day, opt(preceded(space0, zone_name)));
    let forms = alt((
        with_year_last,
        date_and_time.map(|(date, (), time, zone)| Parts { date: Some(date), time: Some(time), zone }),
        (time_of_day, opt(preceded(space0, zone_name))).map(|(time, zone)| Parts {
            date: None,
            time: Some(time),
            zone,
        }),
        (date, opt(preceded(space1, zone_name))).map(|(date, zone)| Parts { date: Some(date), time: None, zone }),
    ));
    preceded(weekday, forms).parse(text)
}

/// `Dec 25 05:47:15 UTC 2026`, as Java and `date` print it.
fn with_year_last(text: &str) -> IResult<&str, Parts<'_>> {
    (name_among(MONTHS), space1, number(1, 2), space1, time_of_day, space1, zone_name, space1, number(4, 4))
        .map_opt(|(month, _, day, _, time, _, zone, _, year)| {
            Some(Parts { date: Some(written_date(Some(year), month, day)?), time: Some(time), zone: Some(zone) })
        })
        .parse(text)
}

/// A table's heading has it in round brackets, and Java puts it in square ones.
fn zone_name(text: &str) -> IResult<&str, &str> {
    take_till1(|letter: char| letter == ' ').map(|word: &str| word.trim_matches(['(', ')', '[', ']'])).parse(text)
}

fn date(text: &str) -> IResult<&str, WrittenDate> {
    let year = || opt(preceded(gap, number(4, 4)));
    alt((
        (number(4, 4), one_of("-/."), number(1, 2), one_of("-/."), number(1, 2))
            .map_opt(|(year, _, month, _, day)| written_date(Some(year), month, day)),
        (number(1, 2), char('.'), number(1, 2), char('.'), number(4, 4))
            .map_opt(|(day, _, month, _, year)| written_date(Some(year), month, day)),
        (number(1, 2), one_of("-/"), number(1, 2), one_of("-/"), number(4, 4))
            .map_opt(|(first, _, second, _, year)| in_either_order(year, first, second)),
        (number(1, 2), space1, name_among(MONTHS), year())
            .map_opt(|(day, _, month, year)| written_date(year, month, day)),
        (name_among(MONTHS), space1, number(1, 2), year())
            .map_opt(|(month, _, day, year)| written_date(year, month, day)),
    ))
    .parse(text)
}

fn written_date(year: Option<i16>, month: i8, day: i8) -> Option<WrittenDate> {
    let date = Date::new(year.unwrap_or(LEAP_YEAR), month, day).ok()?;
    Some(WrittenDate::Clear(if year.is_some() { Day::Known(date) } else { Day::InAnyYear { month, day } }))
}

fn in_either_order(year: i16, first: i8, second: i8) -> Option<WrittenDate> {
    match (Date::new(year, first, second), Date::new(year, second, first)) {
        (Ok(one), Ok(other)) if one != other => Some(WrittenDate::Either(one, other)),
        (Ok(date), _) | (_, Ok(date)) => Some(WrittenDate::Clear(Day::Known(date))),
        _ => None,
    }
}

fn time_of_day(text: &str) -> IResult<&str, TimeOfDay> {
    let seconds = opt(preceded(char(':'), (number(2, 2), opt(preceded(one_of(".,"), milliseconds)))));
    let half_of_day = opt(preceded(space0, alt((value(0, tag_no_case("am")), value(12, tag_no_case("pm"))))));
    (number::<i8>(1, 2), char(':'), number(2, 2), seconds, half_of_day)
        .map_opt(|(hour, _, minute, seconds, half_of_day)| {
            let hour = match half_of_day {
                None => hour,
                Some(first_hour) if (1..=12).contains(&hour) => first_hour + hour % 12,
                Some(_) => return None,
            };
            let (second, millisecond, length_ms) = match seconds {
                None => (0, 0, 60_000),
                Some((second, None)) => (second, 0, 1000),
                Some((second, Some(millisecond))) => (second, millisecond, 1),
            };
            Some(TimeOfDay { time: Time::new(hour, minute, second, millisecond * 1_000_000).ok()?, length_ms })
        })
        .parse(text)
}

/// The digits after a second's point. The log knows nothing finer than a millisecond.
fn milliseconds(text: &str) -> IResult<&str, i32> {
    digit1.map_res(|digits: &str| format!("{digits:0<3.3}").parse()).parse(text)
}

fn number<'a, T: std::str::FromStr>(
    fewest_digits: usize,
    most_digits: usize,
) -> impl Parser<&'a str, Output = T, Error = Error<&'a str>> {
    take_while_m_n(fewest_digits, most_digits, |letter: char| letter.is_ascii_digit()).map_res(str::parse::<T>)
}

/// Which of the names it is, counted from 1. The first three letters are enough.
fn name_among<'a>(names: &'static str) -> impl Parser<&'a str, Output = i8, Error = Error<&'a str>> {
    alpha1.map_opt(move |word: &str| {
        let is_meant = |name: &str| word.len() >= 3 && name.starts_with(&word.to_lowercase());
        (1..).zip(names.split(' ')).find(|(_, name)| is_meant(name)).map(|(number, _)| number)
    })
}

fn gap(text: &str) -> IResult<&str, ()> {
    value((), (opt(char(',')), space1)).parse(text)
}
