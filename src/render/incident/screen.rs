//! A timeline for a terminal: the answer first, then one line an incident, or one incident in full.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::{self, Write};

use super::evidence::{self, Basis, Statement};
use super::item::{Item, Style};
use super::{answer, sentences};
use crate::incident::answer::Answer;
use crate::incident::{Effect, Effects, Event, Incident, Moment, Severity, Timeline, View};
use crate::render::text::{cells, escape, write_labelled};
use crate::render::{Cell, Column, Presentation, Table, Tone};
use crate::source::Given;
use crate::wire::Offset;
use crate::words::{self, count};

/// With more incidents than this, patterns are folded, and then the mildest and oldest are left out.
const SCREENFUL: usize = 40;
/// The answer spells out so many things of one kind. A report has room for more.
const MOST_ALIKE: usize = 3;

/// Returns what to tell the reader about seeing more, if anything.
pub fn write(out: &mut dyn Write, view: &View, sources: &Given, look: &Presentation) -> io::Result<Option<String>> {
    if let Some(incident) = view.focal() {
        return write_incident(out, incident, view, look);
    }
    let incidents = view.incidents();
    if incidents.is_empty() {
        return Ok(Some(if view.timeline.incidents.is_empty() { "no incidents" } else { "no such incidents" }.into()));
    }
    if let Some((start, end)) = view.timeline.extent {
        write_line(out, period(start, end, look), Tone::Plain, look)?;
    }
    // The answer is about topics and time, and would not match a list that is chosen by broker or severity.
    if view.request.selector.brokers.is_empty() && view.request.severity == Severity::Info {
        let most_alike = if view.request.lists_all { usize::MAX } else { MOST_ALIKE };
        write_answer(out, &Answer::of(view), Style { look, sources, most_alike })?;
    }
    for line in overview(view) {
        write_line(out, line, Tone::Plain, look)?;
    }
    writeln!(out)?;
    let is_folded = incidents.len() > SCREENFUL && !view.request.lists_all;
    let tops: Vec<&Incident> = incidents.iter().copied().filter(|it| !is_folded || it.pattern.is_none()).collect();
    let listed = gravest(&tops, if is_folded { SCREENFUL } else { usize::MAX });
    let mut list = IncidentList::new(view, look);
    for incident in &listed {
        let pattern = incident.pattern.map(|pattern| format!("[in {}] ", view.timeline.incidents[pattern].id));
        list.push(out, incident, &pattern.unwrap_or_default())?;
    }
    list.table.finish(out)?;
    Ok(Some(match tops.len() - listed.len() {
        0 if is_folded || list.has_left_out => "--incident ID shows one in full; --all leaves nothing out".into(),
        0 => "--incident ID shows one in full, with its evidence".into(),
        hidden => {
            format!("{} left out; --all lists them, --incident ID shows one", count(hidden, "milder or older incident"))
        }
    }))
}

fn write_answer(out: &mut dyn Write, answer: &Answer<'_>, style: Style<'_>) -> io::Result<()> {
    if let Some(coverage) = answer::coverage(answer, style) {
        write_line(out, coverage, Tone::Warning, style.look)?;
    }
    for section in answer::sections(answer, style) {
        write_items(out, section.heading, &section.items, style.look)?;
    }
    writeln!(out)
}

/// At most `limit`, in their order.
pub fn gravest<'a>(incidents: &[&'a Incident], limit: usize) -> Vec<&'a Incident> {
    let mut kept = incidents.to_vec();
    kept.sort_by_cached_key(|incident| Reverse(incident.gravity()));
    kept.truncate(limit);
    kept.sort_by_key(|incident| incident.id);
    kept
}

/// The times and offsets that were read.
pub fn period(start: Moment, end: Moment, look: &Presentation) -> String {
    format!(
        "{} to {} {} ({}), {}",
        look.clock.to_the_second(start.timestamp),
        look.clock.to_the_second(end.timestamp),
        look.clock.zone_name(),
        words::duration(end.since(start)),
        metadata_offsets(start, end)
    )
}

pub(super) fn metadata_offsets(first: Moment, last: Moment) -> String {
    match last.offset {
        Offset::UNKNOWN => words::offset(last.offset),
        _ => format!("metadata {}", words::offsets(first.offset, last.offset)),
    }
}

/// How many incidents there are, and what is still open.
pub fn overview(view: &View) -> Vec<String> {
    if view.incidents().is_empty() {
        return vec!["No incidents".into()];
    }
    let shown = view.incidents();
    let (incidents, patterns): (Vec<&Incident>, Vec<&Incident>) = shown.iter().partition(|it| it.members().is_empty());
    let by_severity = [Severity::Critical, Severity::Warning, Severity::Info].into_iter().filter_map(|severity| {
        let number = shown.iter().filter(|incident| incident.severity() == severity).count();
        (number > 0).then(|| format!("{} {}", words::thousands(number), severity.name()))
    });
    let totals = [(incidents.len(), "incident"), (patterns.len(), "pattern")].into_iter();
    let totals = totals.filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun));
    let mut lines = vec![format!("{}: {}", words::join(totals, " and "), words::join(by_severity, ", "))];
    let open = still_open(&incidents);
    let label = if view.is_filtered() { "Of these, open at the log's end" } else { "Open at the end" };
    if !open.is_empty() {
        lines.push(format!("{label}: {}", open.join(", ")));
    }
    lines
}

fn still_open(incidents: &[&Incident]) -> Vec<String> {
    let outages = incidents.iter().filter_map(|incident| incident.outage());
    let away: BTreeSet<_> = outages.filter(|outage| outage.end().is_none()).map(|outage| outage.broker).collect();
    let brokers = if away.len() > 1 { "brokers" } else { "broker" };
    let mut sum = Effects::default();
    incidents.iter().for_each(|incident| sum.absorb(&incident.effects));
    let spans = Effect::SPANS.into_iter().filter(|effect| sum.spans(*effect).open > 0);
    let spans = spans.map(|effect| format!("{}{}", count(sum.spans(effect).open, effect.words().0), effect.words().1));
    let mut open: Vec<String> = spans.collect();
    if !away.is_empty() {
        open.insert(0, format!("{brokers} {} away", words::some_of(&away, 8)));
    }
    open
}

pub(super) const INCIDENT_COLUMNS: [Column; 5] = [
    Column::number("ID"),
    Column::number("OFFSET"),
    Column::time("TIME"),
    Column::text("SEVERITY").redundant(),
    Column::text("WHAT"),
];

struct IncidentList<'a> {
    table: Table,
    view: &'a View,
    look: &'a Presentation,
    has_left_out: bool,
}

impl<'a> IncidentList<'a> {
    fn new(view: &'a View, look: &'a Presentation) -> Self {
        Self { table: Table::new(&INCIDENT_COLUMNS, look), view, look, has_left_out: false }
    }

    fn push(&mut self, out: &mut dyn Write, incident: &Incident, prefix: &str) -> io::Result<()> {
        let (timeline, clock, severity) = (&self.view.timeline, &self.look.clock, incident.severity());
        let summary = format!("{prefix}{}", sentences::summary(incident, timeline, self.look));
        let (time, rank) = (clock.full(incident.start().timestamp), Cell::toned(severity.name(), tone(severity)));
        self.table
            .push(out, cells![incident.id, words::offset_label(incident.start().offset), time, rank, &summary])?;
        if !self.view.request.selector.names_topics() || !incident.members().is_empty() {
            return Ok(());
        }
        self.has_left_out |= unlisted(incident, timeline) > 0;
        for event in timeline.events_of(incident) {
            if !sentences::is_named_in_summary(event, incident) {
                let words = sentences::event(event, timeline, self.look);
                let words = Cell::toned(format!("- {words}"), tone(event.effect.severity()));
                let (offset, time) = (words::offset_label(event.at.offset), clock.full(event.at.timestamp));
                self.table.push(out, cells!["", offset, time, "", words])?;
            }
        }
        Ok(())
    }
}

fn write_incident(
    out: &mut dyn Write,
    incident: &Incident,
    view: &View,
    look: &Presentation,
) -> io::Result<Option<String>> {
    let (timeline, severity) = (&view.timeline, incident.severity());
    let cause = Some(sentences::cause(incident, timeline)).filter(|cause| !cause.is_empty());
    let cause = cause.unwrap_or_else(|| incident.cause.name().replace('-', " "));
    write_line(out, format!("Incident {} ({}): {cause}", incident.id, severity.name()), Tone::Strong, look)?;
    write_line(out, extent(incident, timeline, look), Tone::Plain, look)?;
    if let Some(pattern) = incident.pattern.map(|pattern| &timeline.incidents[pattern]) {
        write_line(
            out,
            format!("Part of incident {}: {}", pattern.id, sentences::cause(pattern, timeline)),
            Tone::Plain,
            look,
        )?;
    }
    write_statements(out, &evidence::of(incident, timeline), look)?;

    let effects = sentences::counts(incident, |_| true);
    write_section(out, "Effects", effects.into_iter().map(|phrase| (String::new(), phrase)).collect(), look)?;
    if !incident.members().is_empty() {
        writeln!(out)?;
        let mut list = IncidentList::new(view, look);
        view.members(incident).try_for_each(|member| list.push(out, member, ""))?;
        return list.table.finish(out).map(|_| None);
    }
    if timeline.events_of(incident).next().is_some() {
        writeln!(out)?;
    }
    let columns =
        [Column::number("OFFSET"), Column::number("UNTIL").optional(1), Column::time("TIME"), Column::text("WHAT")];
    let mut table = Table::new(&columns, look);
    for event in timeline.events_of(incident) {
        let words = Cell::toned(sentences::event(event, timeline, look), tone(event.effect.severity()));
        let (offset, time) = (words::offset_label(event.at.offset), look.clock.full(event.at.timestamp));
        table.push(out, cells![offset, until(event), time, words])?;
    }
    table.finish(out)?;
    let unlisted = unlisted(incident, timeline);
    Ok((unlisted > 0).then(|| format!("{} left out; --all lists them, --topic narrows them", count(unlisted, "event"))))
}

/// Such as `offsets 322 to 435, from 2026-12-25 05:47:13.181 for 39.7 s`.
pub fn extent(incident: &Incident, timeline: &Timeline, look: &Presentation) -> String {
    let Incident { first, last, .. } = *incident;
    let (offsets, began) = (metadata_offsets(first, last), look.clock.full(first.timestamp));
    match last.since(first) {
        _ if incident.is_open() => format!("From {began}, {offsets}, and open at the end of the log"),
        0 => format!("At {began}, {offsets}"),
        _ => format!("From {began} for {}, {offsets}", sentences::length(timeline.length_of_incident(incident))),
    }
}

/// The offset at which a span ended, `open`, or nothing for what takes no time.
pub fn until(event: &Event) -> String {
    event.end.map_or(if event.is_open() { "open" } else { "" }.into(), |(end, _)| end.offset.to_string())
}

/// How many of its events were counted but not kept.
pub fn unlisted(incident: &Incident, timeline: &Timeline) -> u64 {
    incident.effects.total() - timeline.events_of(incident).count() as u64
}

fn write_statements(out: &mut dyn Write, statements: &[Statement], look: &Presentation) -> io::Result<()> {
    Basis::ALL.into_iter().try_for_each(|basis| {
        let lines = statements.iter().filter(|statement| statement.basis == basis);
        let lines = lines.map(|it| (it.offset.map(words::offset_label).unwrap_or_default(), it.text.clone()));
        write_section(out, basis.heading(), lines.collect(), look)
    })
}

/// Each line is a label, such as an offset, and a text. A section without lines is left out.
fn write_section(
    out: &mut dyn Write,
    heading: &str,
    lines: Vec<(String, String)>,
    look: &Presentation,
) -> io::Result<()> {
    let Some(room) = lines.iter().map(|(label, _)| label.len().max(1)).max() else { return Ok(()) };
    writeln!(out)?;
    write_line(out, heading.into(), Tone::Strong, look)?;
    lines.into_iter().try_for_each(|(label, text)| {
        let label = format!("  {:>room$}", if label.is_empty() { "-" } else { &label });
        write_labelled(out, &Cell::toned(label, Tone::Faint), room + 4, &text.into(), look)
    })
}

/// A command is never wrapped, so that it can be pasted.
pub(super) fn write_items(out: &mut dyn Write, heading: &str, items: &[Item], look: &Presentation) -> io::Result<()> {
    const INDENT: usize = 4;
    if !items.is_empty() {
        writeln!(out)?;
        write_line(out, heading.into(), Tone::Strong, look)?;
    }
    for item in items {
        write_labelled(out, &Cell::toned("  -", Tone::Faint), INDENT, &(&item.text).into(), look)?;
        if let Some(command) = &item.command {
            writeln!(out, "{:INDENT$}  {}", "", escape(&command.to_string()))?;
        }
    }
    Ok(())
}

pub(super) fn write_line(out: &mut dyn Write, text: String, tone: Tone, look: &Presentation) -> io::Result<()> {
    write_labelled(out, &Cell::default(), 0, &Cell::toned(text, tone), look)
}

pub(super) fn tone(severity: Severity) -> Tone {
    match severity {
        Severity::Info => Tone::Plain,
        Severity::Warning => Tone::Warning,
        Severity::Critical => Tone::Bad,
    }
}
