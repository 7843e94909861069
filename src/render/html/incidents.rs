//! The list of incidents. The gravest get the room, so that the page stays small whatever the log.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow::{Break, Continue};

use foldhash::HashMap;
use maud::{Markup, html};

use super::text::plain;
use crate::files::ReadError;
use crate::incident::{Cause, Event, Incident, Moment, Severity, Timeline, View};
use crate::log::Mark;
use crate::record::Versioned;
use crate::render::incident::evidence::{self, Basis, Statement};
use crate::render::incident::{screen, sentences};
use crate::render::post_mortem::{MOST_OF_ONE_EFFECT, PostMortem};
use crate::render::{Presentation, records};
use crate::wire::{Offset, Timestamp, Uuid};
use crate::words;

/// In a log with more events than [`MOST_EVENTS`].
const FEW_OF_ONE_EFFECT: u64 = 8;
const MOST_EVENTS: usize = 5000;
const MOST_INCIDENTS: usize = 1000;
/// Beyond this, an incident gets its headline only.
const DETAIL_BYTES: usize = 2_500_000;
const LIST_BYTES: usize = 3_500_000;
/// A search for a topic is exact only if the topics' names, and which incidents touched each, fit in this.
const INDEX_BYTES: usize = 1_000_000;

/// Records in words, by offset.
type Records = BTreeMap<Offset, (Timestamp, String)>;

struct Entry<'a> {
    incident: &'a Incident,
    statements: Vec<Statement>,
    events: Vec<&'a Event>,
}

impl<'a> Entry<'a> {
    /// Gravest first.
    fn all(view: &'a View) -> Vec<Self> {
        let mut incidents = screen::gravest(&view.incidents(), MOST_INCIDENTS);
        incidents.sort_by_cached_key(|incident| Reverse(incident.gravity()));
        let limit = if view.events().count() > MOST_EVENTS { FEW_OF_ONE_EFFECT } else { MOST_OF_ONE_EFFECT };
        let mut room = MOST_EVENTS;
        let entry = |incident: &'a Incident| {
            let mut seen = HashMap::default();
            let within_limit =
                |event: &&Event| *seen.entry(event.effect).and_modify(|it| *it += 1).or_insert(1) <= limit;
            let events: Vec<_> = view.timeline.events_of(incident).filter(within_limit).take(room).collect();
            room -= events.len();
            Self { incident, statements: evidence::of(incident, &view.timeline), events }
        };
        incidents.into_iter().map(entry).collect()
    }

    /// A pattern lists its members, not their events.
    fn unlisted(&self) -> u64 {
        if self.incident.members().is_empty() { self.incident.effects.total() - self.events.len() as u64 } else { 0 }
    }

    fn cited(&self) -> BTreeSet<Offset> {
        let of_events = self.events.iter().flat_map(|event| [Some(event.at), event.end.map(|(end, _)| end)]);
        of_events.flatten().map(|at| at.offset).chain(self.statements.iter().filter_map(|it| it.offset)).collect()
    }
}

/// The records that the entries cite, in words. No others are decoded.
fn read_records(view: &View, entries: &[Entry<'_>], look: &Presentation) -> Result<Records, ReadError> {
    let (log, mut found) = (view.replay.log(), BTreeMap::new());
    let names: HashMap<Uuid, &str> = view.timeline.topics.iter().map(|(name, id)| (*id, &**name)).collect();
    let mut cited = entries.iter().flat_map(Entry::cited).collect::<BTreeSet<_>>().into_iter().peekable();
    log.scan(log.first_place(), |entry| {
        let crate::log::Entry::Batch { batch, .. } = entry else { return Continue(()) };
        let in_batch: Vec<Offset> = std::iter::from_fn(|| cited.next_if(|next| *next <= batch.last_offset())).collect();
        if !in_batch.is_empty() {
            // The replay has reported what cannot be read.
            let _ = batch.for_each_record(|raw| {
                if in_batch.binary_search(&raw.offset).is_ok()
                    && let Ok(Versioned { record, .. }) = raw.decode()
                {
                    let topic = record.topic_name().or_else(|| names.get(&record.topic_id()?).copied());
                    let timestamp = Mark::within(&batch, raw.offset).timestamp;
                    found.insert(raw.offset, (timestamp, plain(&records::in_words(&record, topic, look))));
                }
            });
        }
        if cited.peek().is_some() { Continue(()) } else { Break(()) }
    })?;
    Ok(found)
}

pub fn list(report: &PostMortem) -> Result<Markup, ReadError> {
    let (view, timeline) = (&report.view, &report.view.timeline);
    let entries = Entry::all(view);
    let records = read_records(view, &entries, &report.look)?;
    let topics = topic_names(timeline, entries.len());
    let (mut items, mut used, mut lacks_events) = (BTreeMap::new(), 0, false);
    for entry in entries {
        let (incident, has_room) = (entry.incident, used < DETAIL_BYTES);
        lacks_events |= !has_room || entry.unlisted() > 0;
        let item = item(incident, has_room.then(|| body(&entry, &records, report)), topics.is_some(), report);
        used += item.0.len();
        // A pattern's members follow it.
        let parent = incident.pattern.map_or(incident.id, |pattern| timeline.incidents[pattern].id);
        items.insert((parent, incident.id), item);
        if used > LIST_BYTES {
            break;
        }
    }
    let left_out = view.incidents().len() - items.len();
    Ok(html! {
        #rows data-topics=[topics] data-left-out=(left_out) data-lacks-events[lacks_events] {
            @for item in items.into_values() { (item) }
        }
        @if left_out > 0 {
            p.aside { (words::count(left_out, "milder or older incident")) " left out. " code { "--from" } " and " code { "--to" } " narrow a report." }
        }
    })
}

/// In JSON, by their numbers in the index. `None` if the page has no room for the index.
fn topic_names(timeline: &Timeline, incidents: usize) -> Option<String> {
    timeline.topic_index.as_ref()?.of(0)?;
    let names: Vec<&str> = timeline.topics.iter().map(|(name, _)| &**name).collect();
    let name_bytes: usize = names.iter().map(|name| name.len() + r#"&quot;&quot;,"#.len()).sum();
    let bit_bytes = incidents * names.len().div_ceil(4);
    (name_bytes + bit_bytes <= INDEX_BYTES).then(|| serde_json::json!(names).to_string())
}

/// A hexadecimal number with one bit for each topic that the incident, or a member of it, touched.
fn topic_bits(incident: &Incident, timeline: &Timeline) -> Option<String> {
    let index = timeline.topic_index.as_ref()?;
    let mut words = vec![0; timeline.topics.len().div_ceil(64)];
    for part in incident.members().iter().chain([&incident.index]) {
        for (word, bits) in words.iter_mut().zip(index.of(*part)?) {
            *word |= bits;
        }
    }
    let digits: String = words.iter().rev().map(|word| format!("{word:016x}")).collect();
    Some(format!("0x0{}", digits.trim_start_matches('0')))
}

/// The shape and the word both tell the severity, so that colour need not.
pub fn badge(level: &str, rank: Severity) -> Markup {
    let shape = match rank {
        Severity::Critical => "◆",
        Severity::Warning => "▲",
        Severity::Info => "●",
    };
    html! { span.badge.(rank.name()) { span aria-hidden="true" { (shape) } " " (level) } }
}

fn item(incident: &Incident, body: Option<Markup>, is_indexed: bool, report: &PostMortem) -> Markup {
    let (timeline, severity) = (&report.view.timeline, incident.severity());
    let until = if incident.is_open() { timeline.end() } else { incident.last };
    let (from, is_silence) = match &incident.cause {
        Cause::Failover(failover) => (failover.previous.map_or(incident.first, Moment::from), true),
        cause => (incident.first, matches!(cause, Cause::Silence { .. })),
    };
    let topics = if is_indexed { topic_bits(incident, timeline) } else { None };
    html! {
        details.incident.pattern[!incident.members().is_empty()].member[incident.pattern.is_some()] id={ "incident-" (incident.id) }
            data-severity=(severity.name()) data-nodes=(words::join(incident.nodes.iter().chain(&incident.elected), " "))
            data-away=[incident.outage().map(|outage| outage.broker)] data-silence[is_silence] data-topics=[topics]
            data-at=(incident.start().timestamp) data-from=(from.timestamp) data-to=(until.timestamp) {
            summary {
                span.id { (incident.id) }
                time { (report.look.clock.to_the_second(incident.start().timestamp)) }
                (badge(severity.name(), severity))
                span.what {
                    @if let Some(pattern) = incident.pattern { span.parent { "part of " (timeline.incidents[pattern].id) ": " } }
                    (plain(&sentences::summary(incident, timeline, &report.look)))
                }
            }
            @match body {
                Some(body) => (body),
                None => p.body { "No room for more; see " code { "kraftlog timeline --incident " (incident.id) } },
            }
        }
    }
}

fn body(entry: &Entry<'_>, records: &Records, report: &PostMortem) -> Markup {
    let (Entry { incident, statements, events }, timeline) = (entry, &report.view.timeline);
    let clock = &report.look.clock;
    let records: Vec<_> = entry.cited().iter().filter_map(|offset| records.get_key_value(offset)).collect();
    let unlisted = entry.unlisted();
    html! {
        .body {
            p {
                (screen::extent(incident, &report.view.timeline, &report.look)) ". "
                @if let Some(pattern) = incident.pattern { "Part of incident " (link(&timeline.incidents[pattern])) ". " }
                @if !incident.members().is_empty() {
                    "Made of incidents"
                    @for member in timeline.members_of(incident).take(MOST_INCIDENTS) { " " (link(member)) }
                    ". "
                }
                button.locate type="button" { "Zoom to it" }
            }
            dl {
                @for basis in Basis::ALL.into_iter().filter(|basis| statements.iter().any(|it| it.basis == *basis)) {
                    dt { (basis.heading()) }
                    @for statement in statements.iter().filter(|statement| statement.basis == basis) {
                        dd {
                            (plain(&statement.text))
                            @if let Some(offset) = statement.offset { " " span.aside { "(metadata offset " (words::offset_label(offset)) ")" } }
                        }
                    }
                }
            }
            @if !events.is_empty() {
                table.events {
                    thead { tr { th { "Offset" } th { "Until" } th { "Time" } th { "Effect" } } }
                    tbody {
                        @for event in events {
                            tr.grave[event.effect.severity() == Severity::Critical] {
                                td { (words::offset_label(event.at.offset)) }
                                td { (screen::until(event)) }
                                td { (clock.time_of_day(event.at.timestamp)) }
                                td { (plain(&sentences::event(event, timeline, &report.look))) }
                            }
                        }
                    }
                }
            }
            @if unlisted > 0 {
                p.aside { (words::count(unlisted, "more event")) ": " code { "kraftlog timeline --all --incident " (incident.id) } }
            }
            @if !records.is_empty() {
                details.records {
                    summary { (words::count(records.len(), "record")) }
                    table {
                        thead { tr { th { "Offset" } th { "Time" } th { "Record" } } }
                        tbody {
                            @for (offset, (timestamp, words)) in records {
                                tr { td { (offset) } td { (clock.time_of_day(*timestamp)) } td { (words) } }
                            }
                        }
                    }
                }
            }
        }
    }
}

pub fn link(incident: &Incident) -> Markup {
    html! { a href={ "#incident-" (incident.id) } { (incident.id) } }
}
