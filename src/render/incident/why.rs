//! `why` as a screen and as a document.

use std::io::{self, Write};

use super::evidence::{Basis, Statement};
use super::screen::{metadata_offsets, write_items, write_line};
use super::{remedy, rows, sentences};
use crate::incident::why::{Explanation, Link, Reason, Remedy};
use crate::incident::{Cause, Loss, Moment, Timeline};
use crate::render::text::{self, cells};
use crate::render::{Cell, Column, Presentation, Table, Tone};
use crate::row::{Row, Value, row};
use crate::source::Given;
use crate::state::{Entity, Health};
use crate::words;

pub fn write_screen(
    out: &mut dyn Write,
    explanation: &Explanation,
    sources: &Given,
    look: &Presentation,
) -> io::Result<()> {
    let (remedy, at) = (explanation.remedy(), explanation.timeline.end());
    let is_offline = remedy.as_ref().is_some_and(|remedy| remedy.partition.is_offline());
    write_line(out, verdict(explanation).1, if is_offline { Tone::Bad } else { Tone::Strong }, look)?;
    if let Some(remedy) = &remedy {
        write_line(out, state(remedy), Tone::Plain, look)?;
    }
    write_line(
        out,
        format!("As of {}, {}", metadata_offsets(at, at), look.clock.full(at.timestamp)),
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
            let offset = offset.map(|offset| format!(" (metadata offset {offset})")).unwrap_or_default();
            let mark = if reason.basis == Basis::Inferred { "inferred: " } else { "" };
            table.push(out, cells!["", "", format!("- {mark}{}{offset}", reason.text)])?;
        }
        if link.left_out_after > 0 {
            let mark = format!("({} left out)", words::count(link.left_out_after, "change"));
            table.push(out, cells!["", "", Cell::toned(mark, Tone::Faint)])?;
        }
    }
    table.finish(out)?;
    let advice = remedy.map(|remedy| remedy::advice(&remedy, sources)).unwrap_or_default();
    write_items(out, "What it would take", &advice, look)
}

pub fn document<'a>(explanation: &'a Explanation, sources: &Given) -> Row<'a> {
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
        place(link.at).and(row! { "event": link.event.name(), "change": &link.change, "reasons": reasons, "changesLeftOut": link.left_out_after })
    });
    let elections = remedy.iter().flat_map(Remedy::risky_elections);
    let advice = remedy.iter().flat_map(|remedy| remedy::advice(remedy, sources));
    fields.and(place(explanation.timeline.end())).and(row! {
        "condition": condition,
        "summary": summary,
        "chain": Value::list(chain),
        "cleanCandidates": remedy.as_ref().map(Remedy::clean_candidates).unwrap_or_default(),
        "uncleanCandidate": remedy.as_ref().and_then(Remedy::unclean_candidate),
        "bestCandidate": remedy.as_ref().and_then(Remedy::best_candidate),
        "uncleanElections": Value::list(elections.map(|it| place(it.at).and(row! { "leader": it.leader }).and(rows::of_loss(it)))),
        "advice": Value::list(advice.map(|item| item.on_one_line())),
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
        ("recovering", format!("serves reads and writes, but is marked as recovering: {leader} was elected uncleanly"))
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
    let mut say =
        |basis, offset, text: String| statements.push(Statement { basis, offset: Some(offset), time: None, text });
    for reason in &link.reasons {
        match *reason {
            Reason::RegisteredAfterCrash { broker, at } => {
                say(Basis::Inferred, at, format!("broker {broker} registered after a crash"))
            }
            Reason::Unfenced { broker, at } => say(Basis::Shown, at, format!("broker {broker} was unfenced")),
            Reason::Registered { broker, at } => say(Basis::Shown, at, format!("broker {broker} registered")),
            Reason::FellBehind(broker) => {
                say(Basis::Inferred, here, format!("broker {broker} fell behind; it was not fenced then"))
            }
            Reason::Risky { leader, effect, risk } => {
                let loss = timeline.risky_election(link.at).map(|election| &election.loss);
                let basis = match loss {
                    Some(Loss::Lost(_) | Loss::Nothing) => Basis::OnDisks,
                    _ if risk.is_some() => Basis::Shown,
                    _ => Basis::Inferred,
                };
                say(basis, here, sentences::risky_election(leader, effect, risk.as_ref(), link.at, timeline));
                if let Some(risk) = risk {
                    say(Basis::Inferred, here, sentences::permission(&risk).into());
                }
            }
            Reason::PreferredElection => {
                say(Basis::Inferred, here, "a person or the controller's balancing asked for it".into())
            }
            Reason::Incident(index) => {
                let incident = &timeline.incidents[index];
                match &incident.cause {
                    Cause::Outage(outage) => {
                        let event = match outage.shutdown {
                            _ if timeline.is_baseline(incident.at) => "was away already in the snapshot",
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
