//! The lines that kafka-dump-log prints, in every release from 3.3 on.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until};
use nom::character::complete::{alpha1, i32, i64, u16, u32, u64};
use nom::combinator::value;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use crate::log::SnapshotId;
use crate::log::names::LogFile;
use crate::record::RecordType;
use crate::wire::{Epoch, Offset, Timestamp};

pub const BATCH_START: &str = "baseOffset: ";

#[derive(Debug, Clone, PartialEq)]
pub enum Line<'a> {
    /// The path of the next file.
    Dumping(&'a str),
    /// The line after that, which says where a segment begins or a snapshot ends.
    Start(LogFile),
    Batch(BatchLine),
    Record(RecordLine<'a>),
    BrokenBatch,
    BrokenRecord,
    /// How many bytes at the end of the file were no whole batch.
    InvalidBytes(u64),
    Exception,
    /// A prompt, a line of a log, or the rest of a wrapped line.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BatchLine {
    pub base_offset: Offset,
    pub last_offset: Offset,
    pub count: i32,
    pub epoch: Epoch,
    pub is_control: bool,
    pub position: u64,
    pub timestamp: Timestamp,
    pub size: u64,
    pub is_compressed: bool,
    pub crc: u32,
    /// Whether the batch in the file matched its CRC.
    pub is_valid: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RecordLine<'a> {
    /// `None` with `--skip-record-metadata`.
    pub offset: Option<Offset>,
    pub content: Content<'a>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Content<'a> {
    /// `{"type":…,"version":…,"data":…}`.
    Data(&'a str),
    /// Why the tool could not decode a data record.
    NotDecoded(&'a str),
    /// A control record's fields, in JSON.
    Control(RecordType, &'a str),
    /// Only the type of a control record, if we know it. Kafka prints no more of an election before 4.1.
    ControlType(Option<RecordType>),
    /// Nothing, or a topic's message.
    Other,
}

impl Content<'_> {
    /// Whether only `--cluster-metadata-decoder` prints it.
    pub fn is_metadata(&self) -> bool {
        matches!(self, Self::Data(_) | Self::NotDecoded(_))
    }
}

type Parsed<'a, T> = IResult<&'a str, T, ()>;

/// How each kind of line begins. With `--skip-record-metadata`, a record has no bar before 4.3.
const STARTS: [&str; 8] = [
    BATCH_START,
    "| offset: ",
    "payload: ",
    "Dumping ",
    "Log starting offset: ",
    "Snapshot end offset: ",
    "Found ",
    "Exception in thread \"main\"",
];

impl<'a> Line<'a> {
    /// Anything may stand before a line: a pod's name, a time, or the `>` of a quoted mail.
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim_end();
        // The earliest counts, since a record's value can hold any of the others.
        let at_start = STARTS.iter().any(|start| text.starts_with(start)).then_some(0);
        let earliest = at_start.or_else(|| STARTS.iter().filter_map(|start| text.find(start)).min());
        let Some(text) = earliest.map(|position| &text[position..]) else { return Self::Other };

        if text.starts_with(BATCH_START) {
            whole(batch(text)).map_or(Self::BrokenBatch, Self::Batch)
        } else if text.starts_with('|') {
            let record = |(rest, offset)| Self::Record(RecordLine { offset: Some(offset), content: content(rest) });
            record_metadata(text).map_or(Self::BrokenRecord, record)
        } else if text.starts_with("payload: ") {
            // A server's log has this word too.
            let content = content(text);
            if content.is_metadata() { Self::Record(RecordLine { offset: None, content }) } else { Self::Other }
        } else if let Some(path) = text.strip_prefix("Dumping ") {
            Self::Dumping(path)
        } else if text.starts_with("Exception") {
            Self::Exception
        } else if let Some(file) = whole(segment_start(text)).or_else(|| whole(snapshot_end(text))) {
            Self::Start(file)
        } else {
            invalid_bytes(text).map_or(Self::Other, |(_, count)| Self::InvalidBytes(count))
        }
    }
}

fn whole<T>(parsed: Parsed<'_, T>) -> Option<T> {
    match parsed {
        Ok(("", value)) => Some(value),
        _ => None,
    }
}

fn flag(text: &str) -> Parsed<'_, bool> {
    alt((value(true, tag("true")), value(false, tag("false")))).parse(text)
}

/// Passes over the fields before `label`, which are the same in all of Raft's batches. The CRC covers them.
fn field<'a, T>(text: &'a str, label: &'static str, read: fn(&'a str) -> Parsed<'a, T>) -> Parsed<'a, T> {
    let (text, _) = (take_until(label), tag(label)).parse(text)?;
    read(text)
}

fn batch(text: &str) -> Parsed<'_, BatchLine> {
    let (text, base_offset) = field(text, BATCH_START, i64)?;
    let (text, last_offset) = field(text, " lastOffset: ", i64)?;
    let (text, count) = field(text, " count: ", i32)?;
    let (text, epoch) = field(text, " partitionLeaderEpoch: ", i32)?;
    let (text, is_control) = field(text, " isControl: ", flag)?;
    let (text, position) = field(text, " position: ", u64)?;
    let (text, timestamp) = field(text, "Time: ", i64)?;
    let (text, size) = field(text, " size: ", u64)?;
    let (text, codec) = field(text, " compresscodec: ", alpha1)?;
    let (text, crc) = field(text, " crc: ", u32)?;
    let (text, is_valid) = field(text, " isvalid: ", flag)?;
    let line = BatchLine {
        base_offset: Offset(base_offset),
        last_offset: Offset(last_offset),
        count,
        epoch: Epoch(epoch),
        is_control,
        position,
        timestamp: Timestamp(timestamp),
        size,
        is_compressed: !codec.eq_ignore_ascii_case("none"),
        crc,
        is_valid,
    };
    Ok((text, line))
}

fn record_metadata(text: &str) -> Parsed<'_, Offset> {
    let (text, offset) = field(text, "| offset: ", i64)?;
    let (text, _) = field(text, " headerKeys: [", |text| (take_until("]"), tag("]")).parse(text))?;
    Ok((text.trim_start(), Offset(offset)))
}

fn content(text: &str) -> Content<'_> {
    const CONTROL_LABELS: [(&str, RecordType); 5] = [
        ("LeaderChange: ", RecordType::LeaderChange),
        ("SnapshotHeader ", RecordType::SnapshotHeader),
        ("SnapshotFooter ", RecordType::SnapshotFooter),
        ("KRaftVersion ", RecordType::KRaftVersion),
        ("KRaftVoters ", RecordType::Voters),
    ];
    match text.strip_prefix("payload: ") {
        Some(json) if json.starts_with("{\"type\":\"") => Content::Data(json),
        Some(reason) if reason.starts_with("Error at ") => Content::NotDecoded(reason),
        Some(_) => Content::Other,
        None => {
            let shown = CONTROL_LABELS.iter().find_map(|(label, known)| Some((*known, text.strip_prefix(label)?)));
            match (shown, whole(control_key(text))) {
                (Some((known, json)), _) => Content::Control(known, json),
                (None, Some(key)) => Content::ControlType(RecordType::from_control_key(key.cast_signed())),
                (None, None) => Content::Other,
            }
        }
    }
}

/// As in `controlType: LEADER_CHANGE(2)`.
fn control_key(text: &str) -> Parsed<'_, u16> {
    delimited((tag("controlType: "), take_till(|character| character == '('), tag("(")), u16, tag(")")).parse(text)
}

fn segment_start(text: &str) -> Parsed<'_, LogFile> {
    let (text, offset) = preceded(tag("Log starting offset: "), offset).parse(text)?;
    Ok((text, LogFile::Segment(offset)))
}

fn snapshot_end(text: &str) -> Parsed<'_, LogFile> {
    let (text, end_offset) = preceded(tag("Snapshot end offset: "), offset).parse(text)?;
    let (text, epoch) = preceded(tag(", epoch: "), u32.map_opt(|epoch| epoch.try_into().ok())).parse(text)?;
    Ok((text, LogFile::Snapshot(SnapshotId { end_offset, epoch: Epoch(epoch) })))
}

fn offset(text: &str) -> Parsed<'_, Offset> {
    u64.map_opt(|number| number.try_into().ok().map(Offset)).parse(text)
}

fn invalid_bytes(text: &str) -> Parsed<'_, u64> {
    delimited(tag("Found "), u64, tag(" invalid bytes at the end of ")).parse(text)
}
