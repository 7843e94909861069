//! `why` as a screen and as a document.

use std::io::{self, Write};

use super::evidence::{Basis, Statement};
use super::screen::{write_line, write_section};
use super::{remedy, sentences};
use crate::incident::why::{Explanation, Link, Reason, Remedy};
use crate::incident::{Cause, Moment, Timeline};
use crate::render::text::{self, cells};
use crate::render::{Column, Presentation, Table, Tone};
use crate::row::{Row, Value, row};
use crate::state::{Entity, Health};
use crate::words;

pub fn write_screen(out: &mut dyn Write, explanation: &Explanation, look: &Presentation) -> io::Result<()> {
    let (remedy, at) = (explanation.remedy(), explanation.timeline.end());
    let is_offline = remedy.as_ref().is_some_and(|remedy| remedy.partition.is_offline());
    write_line(out, verdict(explanation).1, if is_offline { Tone::Bad } else { Tone::Strong }, look)?;
    if let Some(remedy) = &remedy {
        write_line(out, state(remedy), Tone::Plain, look)?;
    }
    write_line(
        out,
        format!("As of {}, {}", words::offset(at.offset), look.clock.full(at.timestamp)),
        Tone::Faint,
        look,
    )?;
    writeln!(out)?;
    let mut table = Table::new(&[Column::number("OFFSET"), Column::time("TIME"), Column::text("WHAT")], look);
    for link in &explanation.chain {
        table
            .push(out, cells![words::offset_label(link.at.offset), look.clock.full(link.at.timestamp), &link.change])?;
        for reason in reasons(link, &explanation.timeline) {
            let offset = reason.offset.filter(|offset| *offset != link.at.offset);
            let offset = offset.map(|offset| format!(" (offset {offset})")).unwrap_or_default();
            let mark = if reason.basis == Basis::Inferred { "inferred: " } else { "" };
            table.push(out, cells!["", "", format!("- {mark}{}{offset}", reason.text)])?;
        }
    }
    table.finish(out)?;
    let advice = remedy.iter().flat_map(remedy::advice).map(|line| (String::new(), line));
    write_section(out, "What it would take", advice.collect(), look)
}

pub fn document(explanation: &Explanation) -> Row<'_> {
    let (remedy, (condition, summary)) = (explanation.remedy(), verdict(explanation));
    let fields = match &remedy {
        Some(it) => {
            Entity::Partition(it.partition).fields().and(row! { "minIsr": it.image.min_isr(&explanation.topic) })
        }
        None => row! { "topic": &explanation.topic, "topicId": explanation.topic_id, "partition": explanation.index },
    };
    let place = |at: Moment| row! { "offset": at.offset, "timestamp": at.timestamp, "time": Value::Time(at.timestamp) };
    let chain = explanation.chain.iter().map(|link| {
        let reasons = Value::list(reasons(link, &explanation.timeline).iter().map(Statement::row));
        place(link.at).and(row! { "event": link.event.name(), "change": &link.change, "reasons": reasons })
    });
    fields.and(place(explanation.timeline.end())).and(row! {
        "condition": condition,
        "summary": summary,
        "chain": Value::list(chain),
        "cleanCandidates": remedy.as_ref().map(Remedy::clean_candidates).unwrap_or_default(),
        "uncleanCandidate": remedy.as_ref().and_then(Remedy::unclean_candidate),
        "advice": Value::list(remedy.iter().flat_map(remedy::advice)),
    })
}

/// The gravest thing that is true of the partition, as a word and as a sentence.
fn verdict(explanation: &Explanation) -> (&'static str, String) {
    let Some(Remedy { partition, image, .. }) = explanation.remedy() else {
        return ("deleted", format!("{}-{} was deleted with its topic", explanation.topic, explanation.index));
    };
    let (health, leader) = (Health::of(&partition, image.min_isr(&explanation.topic)), partition.leader());
    let (condition, words) = if health.offline {
        ("offline", "is offline: it has no leader, so it serves no reads or writes".into())
    } else if health.under_min_isr {
        ("under-min-isr", "is under its min ISR, so it refuses writes with acks=all".into())
    } else if health.recovering {
        ("recovering", format!("is recovering: {leader} was elected uncleanly and has not reported that it recovered"))
    } else if health.under_replicated {
        ("under-replicated", "is under-replicated, but takes writes".into())
    } else if health.reassigning {
        ("reassigning", "is being reassigned".into())
    } else if let Some(preferred) = partition.replicas().first().filter(|preferred| **preferred != leader) {
        ("healthy", format!("is healthy, though led by {leader} and not by its preferred replica {preferred}"))
    } else {
        ("healthy", format!("is healthy, and led by its preferred replica {leader}"))
    };
    (condition, format!("{partition} {words}"))
}

fn state(remedy: &Remedy<'_>) -> String {
    let (partition, [elr, last_known_elr]) = (remedy.partition, remedy.elr_lists());
    let (leader, replicas) = (text::leader(partition.leader()), text::ids(partition.replicas()));
    let mut parts = vec![format!("Leader {leader}; replicas {replicas}; ISR {}", text::ids(partition.isr()))];
    let (adding, removing) = (partition.adding_replicas(), partition.removing_replicas());
    for (name, ids) in [("ELR", elr), ("last known ELR", last_known_elr), ("adding", adding), ("removing", removing)] {
        if !ids.is_empty() {
            parts.push(format!("{name} {}", text::ids(ids)));
        }
    }
    format!("{}; min ISR {}", parts.join("; "), remedy.image.min_isr(partition.topic_name()))
}

fn reasons(link: &Link, timeline: &Timeline) -> Vec<Statement> {
    let (mut statements, here) = (Vec::new(), link.at.offset);
    let mut say = |basis, offset, text: String| statements.push(Statement { basis, offset: Some(offset), text });
    for reason in &link.reasons {
        match *reason {
            Reason::RegisteredAfterCrash { broker, at } => {
                say(Basis::Inferred, at, format!("broker {broker} registered after a crash"))
            }
            Reason::Unfenced { broker, at } => say(Basis::Shown, at, format!("broker {broker} was unfenced")),
            Reason::StaleReplica(broker, risk) => {
                say(Basis::Shown, here, format!("{broker} {}", sentences::exposure(&risk, link.at, timeline)));
                say(Basis::Inferred, here, sentences::permission(&risk).into());
            }
            Reason::CrashedLeader(broker) => say(Basis::Inferred, here, sentences::unflushed_tail(broker)),
            Reason::PreferredElection => {
                say(Basis::Inferred, here, "a person or the controller's balancing asked for it".into())
            }
            Reason::Incident(index) => {
                let incident = &timeline.incidents[index];
                match &incident.cause {
                    Cause::Lag { broker } => {
                        say(Basis::Inferred, here, format!("broker {broker} fell behind; it was not fenced"))
                    }
                    Cause::Outage(outage) => {
                        let event = match outage.shutdown {
                            Some(_) => "began a controlled shutdown",
                            None if outage.fenced == outage.restarted => "registered anew",
                            None => "was fenced",
                        };
                        say(Basis::Shown, incident.at.offset, format!("broker {} {event}", outage.broker));
                    }
                    _ => say(Basis::Shown, incident.at.offset, sentences::cause(incident, timeline)),
                }
            }
        }
    }
    statements
}
