//! A timeline that goes on: a line for each incident that has changed, with its newest events under it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::screen::{INCIDENT_COLUMNS, tone};
use super::sentences;
use crate::incident::{Evidence, ExplainError, Moment, News, Severity, Silence, View, What};
use crate::render::text::cells;
use crate::render::{Cell, Presentation, Table};
use crate::words;

/// One failed broker can touch a million partitions.
const EVENTS_LISTED: usize = 5;

pub struct NewsTable(Table);

/// The new events of one incident.
#[derive(Default)]
struct Listed {
    lines: Vec<Line>,
    left_out: u64,
}

struct Line {
    /// When the event ended, or else when it began.
    at: Moment,
    /// If there are too many, the gravest are listed.
    gravity: (Severity, bool),
    sentence: String,
}

impl NewsTable {
    pub fn new(look: &Presentation) -> Self {
        Self(Table::new(&INCIDENT_COLUMNS, look))
    }

    pub fn write<E>(&mut self, out: &mut dyn Write, view: &View, news: News, look: &Presentation) -> Result<(), E>
    where
        E: From<io::Error> + From<ExplainError>,
    {
        let mut events = new_events(view, news, look)?;
        let place = |at: Moment| (words::offset_label(at.offset), look.clock.full(at.timestamp));
        for incident in view.incidents() {
            let listed = events.remove(&incident.index);
            if listed.is_none() && !news.has_incident(incident) {
                continue;
            }
            let (severity, (offset, time)) = (incident.severity(), place(incident.last));
            let rank = Cell::toned(severity.name(), tone(severity));
            let summary = sentences::summary(incident, &view.timeline, look);
            self.0.push(out, cells![incident.id, offset, time, rank, &summary])?;
            let Listed { mut lines, left_out } = listed.unwrap_or_default();
            lines.sort_by_key(|line| line.at);
            for Line { at, gravity: (severity, _), sentence } in lines {
                let ((offset, time), sentence) = (place(at), Cell::toned(format!("- {sentence}"), tone(severity)));
                self.0.push(out, cells!["", offset, time, "", sentence])?;
            }
            if left_out > 0 {
                let more = format!("- and {}; --all lists them", words::count(left_out, "more event"));
                self.0.push(out, cells!["", "", "", "", more])?;
            }
        }
        Ok(self.0.flush(out)?)
    }
}

/// By the index of their incident.
fn new_events(view: &View, news: News, look: &Presentation) -> Result<BTreeMap<usize, Listed>, ExplainError> {
    let mut by_incident = BTreeMap::<usize, Listed>::new();
    view.for_each_event::<ExplainError>(|event| {
        let incident = &view.timeline.incidents[event.incident as usize];
        if !news.has_event(event) || sentences::is_named_in_summary(event, incident) {
            return Ok(());
        }
        let listed = by_incident.entry(incident.index).or_default();
        // Among grave events, an election may be the one that loses messages.
        let gravity = (event.effect.severity(), matches!(event.what, What::Election { .. }));
        if listed.lines.len() >= EVENTS_LISTED && !view.request.lists_all {
            listed.left_out += 1;
            let mildest = listed.lines.iter().enumerate().min_by_key(|(_, line)| line.gravity);
            match mildest {
                Some((index, line)) if line.gravity < gravity => _ = listed.lines.remove(index),
                _ => return Ok(()),
            }
        }
        let at = event.end.map_or(event.at, |(end, _)| end);
        listed.lines.push(Line { at, gravity, sentence: sentences::event(event, &view.timeline, look) });
        Ok(())
    })?;
    Ok(by_incident)
}

pub fn silence_begins(silence: &Silence, look: &Presentation) -> String {
    let length = length_of(silence);
    let evidence = match silence.evidence {
        Evidence::NoReply => format!("no leader has answered for {length}"),
        Evidence::NoRecords { interval_ms } => {
            format!("no record has come for {length}, and there was one every {}", words::duration(interval_ms))
        }
    };
    let last = silence.after.map(|last| {
        let (time, zone) = (look.clock.to_the_second(last.timestamp), look.clock.zone_name());
        format!("; the last record is at offset {}, from {time} {zone}", last.offset)
    });
    format!("the leader is silent: {evidence}{}", last.unwrap_or_default())
}

pub fn silence_ends(silence: &Silence) -> String {
    format!("a leader is at work again, after {} of silence", length_of(silence))
}

fn length_of(silence: &Silence) -> String {
    words::duration(silence.length.as_millis().try_into().unwrap_or(i64::MAX))
}
