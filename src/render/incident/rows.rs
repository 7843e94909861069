//! A timeline as flat rows. All have the same keys, so that they also make a CSV.

use std::io::{self, Write};

use super::{evidence, news, sentences};
use crate::incident::{
    Alert, Cause, Effect, Ending, Event, Evidence, ExplainError, Incident, Loss, Moment, News, Outage, RiskyElection,
    Severity, Timeline, View, What,
};
use crate::render::{Listing, Presentation};
use crate::row::{Row, Value, row};
use crate::wire::{NodeId, Uuid};

/// Adds a row for each incident, for its cause and for each of its events, in the order of their offsets.
pub fn list<E>(
    view: &View,
    news: News,
    cluster_id: Option<&str>,
    look: &Presentation,
    listing: &mut Listing,
    out: &mut dyn Write,
) -> Result<(), E>
where
    E: From<io::Error> + From<ExplainError>,
{
    let (timeline, mut incidents) = (&view.timeline, view.incidents());
    incidents.retain(|incident| news.has_incident(incident));
    let mut heads: Vec<Flat<'_>> = incidents.iter().map(|incident| of_incident(incident, timeline, look)).collect();
    let causes = incidents.iter().filter_map(|incident| of_cause(incident, timeline));
    heads.extend(causes.filter(|cause| cause.end.is_none() || news.has_span(cause.at, cause.end)));
    heads.sort_by_key(|head| head.at.offset);
    let mut heads = heads.into_iter().peekable();
    view.for_each_event::<E>(|event| {
        if !news.has_event(event) {
            return Ok(());
        }
        while let Some(head) = heads.next_if(|head| head.at.offset <= event.at.offset) {
            listing.push(out, || head.into_row(cluster_id), Vec::new)?;
        }
        Ok(listing.push(out, || of_event(event, timeline, look).into_row(cluster_id), Vec::new)?)
    })?;
    Ok(heads.try_for_each(|head| listing.push(out, || head.into_row(cluster_id), Vec::new))?)
}

/// Adds a row when a follower notices a silence, and again when that ends. No record shows it, so it has no incident.
pub fn list_alert(
    alert: &Alert,
    cluster_id: Option<&str>,
    look: &Presentation,
    listing: &mut Listing,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (silence, end, summary) = match alert {
        Alert::Silent(silence) => (silence, None, news::silence_begins(silence, look)),
        Alert::Resumed { silence, at } => (silence, Some(at.map(Moment::from)), news::silence_ends(silence)),
        Alert::CannotTell => return Ok(()),
    };
    let flat = Flat {
        kind: "leader-silence",
        variant: Some(match silence.evidence {
            Evidence::NoReply => "no-reply",
            Evidence::NoRecords { .. } => "no-records",
        }),
        severity: Severity::Warning.name(),
        at: silence.after.map(Moment::from).unwrap_or_default(),
        end: end.map(Option::unwrap_or_default),
        summary,
        details: row! { "watchedMs": silence.length.as_millis() as u64 },
        ..Flat::default()
    };
    listing.push(out, || flat.into_row(cluster_id), Vec::new)
}

#[derive(Default)]
struct Flat<'a> {
    kind: &'static str,
    variant: Option<&'static str>,
    /// Ids count from 1, so 0 is for a row without an incident.
    incident: usize,
    severity: &'static str,
    at: Moment,
    /// `None` while it is open.
    end: Option<Moment>,
    broker: Option<NodeId>,
    topic: Option<(&'a str, Uuid)>,
    partition: Option<i32>,
    summary: String,
    details: Row<'a>,
}

impl<'a> Flat<'a> {
    fn into_row(self, cluster_id: Option<&'a str>) -> Row<'a> {
        row! {
            "kind": self.kind,
            "type": self.variant,
            "incident": (self.incident > 0).then_some(self.incident),
            "severity": self.severity,
            "offset": self.at.offset,
            "timestamp": self.at.timestamp,
            "time": Value::Time(self.at.timestamp),
            "endOffset": self.end.map(|end| end.offset),
            "endTimestamp": self.end.map(|end| end.timestamp),
            "endTime": self.end.map(|end| Value::Time(end.timestamp)),
            "durationMs": self.end.map(|end| end.since(self.at)),
            "brokerId": self.broker,
            "topic": self.topic.map(|(name, _)| name),
            "topicId": self.topic.map(|(_, id)| id),
            "partition": self.partition,
            "summary": self.summary,
            "details": self.details,
            "clusterId": cluster_id,
        }
    }
}

fn of_incident<'a>(incident: &Incident, timeline: &Timeline, look: &Presentation) -> Flat<'a> {
    let present = incident.effects.present();
    let statements = evidence::of(incident, timeline).into_iter();
    Flat {
        kind: "incident",
        variant: Some(incident.cause.name()),
        incident: incident.id,
        severity: incident.severity().name(),
        at: incident.start(),
        end: (!incident.is_open()).then_some(incident.last),
        summary: sentences::summary(incident, timeline, look),
        details: row! {
            "firstOffset": incident.first.offset,
            "atLeast": timeline.length_of_incident(incident).may_be_longer,
            "nodes": incident.nodes.clone(),
            "pattern": incident.pattern.map(|pattern| timeline.incidents[pattern].id),
            "members": Value::list(timeline.members_of(incident).map(|member| member.id)),
            "effects": Row(present.map(|effect| (effect.key(), incident.effects.count(effect).into())).collect()),
            "evidence": Value::list(statements.map(|statement| statement.row())),
        },
        ..Flat::default()
    }
}

fn of_cause<'a>(incident: &Incident, timeline: &Timeline) -> Option<Flat<'a>> {
    let instant = Flat {
        kind: incident.cause.name(),
        incident: incident.id,
        severity: incident.severity().name(),
        at: incident.at,
        end: Some(incident.at),
        summary: sentences::cause(incident, timeline),
        ..Flat::default()
    };
    Some(match &incident.cause {
        Cause::Outage(outage) => Flat {
            variant: Some(outage.kind()),
            at: outage.fenced?,
            end: outage.end(),
            broker: Some(outage.broker),
            details: of_outage(outage, timeline)
                .and(row! { "atLeast": sentences::time_away(outage, incident, timeline).may_be_longer }),
            ..instant
        },
        Cause::DiskFailure { broker, directories } => {
            let details = row! { "directories": Value::list(directories.iter().copied()) };
            Flat { broker: Some(*broker), details, ..instant }
        }
        Cause::Unregistration { broker } => {
            Flat { kind: "broker", variant: Some("unregistered"), broker: Some(*broker), ..instant }
        }
        Cause::Failover(failover) => Flat {
            details: row! {
                "previousLeader": failover.from,
                "leader": failover.to,
                "epoch": failover.epoch,
                "grantingVoters": failover.votes.clone(),
                "previousOffset": failover.previous.map(|previous| previous.offset),
                "previousEpoch": failover.previous.map(|previous| previous.epoch),
                "silenceMs": failover.silence_ms.map(|silence| silence.max(0)),
            },
            ..instant
        },
        _ => return None,
    })
}

fn of_outage(outage: &Outage, timeline: &Timeline) -> Row<'static> {
    let offset = |moment: Option<Moment>| moment.filter(|at| !timeline.is_baseline(*at)).map(|at| at.offset);
    row! {
        "baseline": outage.fenced.is_some_and(|fenced| timeline.is_baseline(fenced)),
        "endBaseline": outage.end().is_some_and(|end| timeline.is_baseline(end)),
        "controlledShutdownOffset": offset(outage.shutdown),
        "repeatedFenceOffset": outage.fenced_again,
        "restartOffset": offset(outage.restarted),
        "unregisterOffset": offset(outage.unregistered),
        "crashed": outage.stop.map(|_| outage.is_crash()),
    }
}

/// The offsets here are the partition's own.
pub fn of_loss(election: &RiskyElection) -> Row<'static> {
    let (outcome, lost) = match &election.loss {
        Loss::Lost(lost) => ("lost", Some(lost)),
        Loss::Nothing => ("none", None),
        Loss::Unchecked | Loss::Unknown(_) => ("unknown", None),
    };
    row! {
        "lostDisk": election.effect == Effect::EmptyLeader,
        "loss": outcome,
        "firstLostOffset": lost.map(|lost| lost.offsets.start),
        "lastLostOffset": lost.map(|lost| lost.offsets.end - 1),
        "heldBy": lost.map(|lost| lost.holder),
    }
}

fn of_event<'a>(event: &'a Event, timeline: &'a Timeline, look: &Presentation) -> Flat<'a> {
    let ending = event.end.map(|(_, ending)| ending.name());
    let span = || row! { "baseline": timeline.is_baseline(event.at), "endedBy": ending, "atLeast": timeline.length_of_span(event).may_be_longer };
    let (variant, broker, details) = match &event.what {
        What::Offline { last_leader, .. } => {
            let elected = event.end.and_then(|(_, ending)| match ending {
                Ending::Elected(kind, leader) => Some((kind.name(), leader)),
                _ => None,
            });
            let (election, leader) = elected.unzip();
            (None, None, span().and(row! { "previousLeader": *last_leader, "leader": leader, "election": election }))
        }
        What::UnderMinIsr { min_isr, .. } => (None, None, span().and(row! { "minIsr": *min_isr })),
        What::Recovering { leader: broker, .. } | What::OutOfSync { broker, .. } => (None, Some(*broker), span()),
        What::Election { kind, from, to, risk, .. } => {
            let mut details = row! { "previousLeader": *from, "leader": *to };
            if let Some(risk) = risk {
                let known = risk.left_isr.filter(|left| !timeline.is_baseline(*left));
                details = details.and(row! {
                    "leftIsrOffset": known.map(|left| left.offset),
                    "outOfIsrMs": known.map(|left| event.at.since(left)),
                    "ledUntilOffset": risk.led_until.offset,
                    "atRiskMs": known.map(|left| risk.led_until.since(left)),
                });
            }
            if let Some(election) = timeline.risky_election(event.at) {
                details = details.and(of_loss(election));
            }
            (Some(kind.name()), Some(*to), details)
        }
        What::Reassignment { replicas, .. } => {
            (ending.or(Some("running")), None, span().and(row! { "from": &replicas.from[..], "to": &replicas.to[..] }))
        }
        What::Topic { partitions_before, partitions, .. } => {
            let details = row! { "partitionCountBefore": *partitions_before, "partitionCount": *partitions };
            let variant = match event.effect {
                Effect::TopicGrown => "grown",
                Effect::TopicDeleted => "deleted",
                Effect::TopicRecreated => "recreated",
                _ => "created",
            };
            (Some(variant), None, details)
        }
        What::Note(note) if matches!(event.effect, Effect::Controller | Effect::Voters) => {
            (Some(sentences::action(note)), None, row! { "controllerId": note.node() })
        }
        What::Note(note) => (Some(sentences::action(note)), note.node(), Row::default()),
    };
    Flat {
        kind: event.effect.kind(),
        variant,
        incident: timeline.incidents[event.incident as usize].id,
        severity: event.effect.severity().name(),
        at: event.at,
        end: (!event.is_open()).then(|| event.end.map_or(event.at, |(end, _)| end)),
        broker,
        topic: event.topic().map(|number| &timeline.topics[number as usize]).map(|(name, id)| (&**name, *id)),
        partition: event.partition().map(|partition| partition.index),
        summary: sentences::event(event, timeline, look),
        details,
    }
}
