//! The case for an incident's cause: what the log shows, what follows from that, and what it cannot say.

use super::{losses, sentences};
use crate::incident::{Cause, Failover, Family, Incident, Moment, Outage, Shape, Stop, Timeline, What};
use crate::row::{Row, row};
use crate::wire::{Offset, Timestamp};
use crate::words::{self, count, duration};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    Shown,
    OnDisks,
    Inferred,
    Unknown,
}

impl Basis {
    pub const ALL: [Self; 4] = [Self::Shown, Self::OnDisks, Self::Inferred, Self::Unknown];

    pub fn name(self) -> &'static str {
        match self {
            Self::Shown => "shown",
            Self::OnDisks => "disks",
            Self::Inferred => "inferred",
            Self::Unknown => "unknown",
        }
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::Shown => "The log shows",
            Self::OnDisks => "The disks show",
            Self::Inferred => "Inferred",
            Self::Unknown => "Not in the log",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Statement {
    pub basis: Basis,
    /// The record that it rests on.
    pub offset: Option<Offset>,
    /// Of that record, if the statement is about what it shows.
    pub time: Option<Timestamp>,
    pub text: String,
}

impl Statement {
    pub fn row(&self) -> Row<'static> {
        row! { "basis": self.basis.name(), "offset": self.offset, "text": self.text.clone() }
    }
}

#[derive(Default)]
struct Statements(Vec<Statement>);

pub fn of(incident: &Incident, timeline: &Timeline) -> Vec<Statement> {
    let (mut statements, at) = (Statements::default(), incident.at);
    match &incident.cause {
        Cause::Outage(outage) => statements.outage(outage, incident, timeline),
        Cause::Lag { broker } => {
            statements.shown(at, format!("broker {broker} began to leave ISRs, and no fence or shutdown explains it"));
            statements.unknown("why it fell behind; its load, its disks and the network are the usual causes");
        }
        Cause::DiskFailure { broker, directories } => {
            statements
                .shown(at, format!("broker {broker} no longer lists directory {}", words::join(directories, ", ")));
            statements.unknown("the directory's path, which the meta.properties with that directory.id gives away");
        }
        Cause::Unregistration { broker } => statements.shown(at, format!("broker {broker} was unregistered")),
        Cause::Registration { broker } => {
            statements.shown(at, format!("broker {broker} registered; Kafka trusts no ISR from before a registration"))
        }
        Cause::Silence { .. } => {
            statements.shown(at, "the last record before the silence");
            statements.shown(incident.last, "the next record, in the same epoch");
            statements.inferred(
                at.offset,
                "the controller stood still: until then it had written NoOp records at a steady rate",
            );
            statements.unknown("why; its process may have been paused, its disk stalled, or its clock set forward");
        }
        Cause::Failover(failover) => statements.failover(failover, at),
        Cause::Routine(Family::Creation | Family::Brokers) => {}
        Cause::Routine(Family::Elections) => {
            statements.unknown("whether a person or the controller's balancing asked for it")
        }
        Cause::Routine(_) => statements.unknown("who made these changes"),
        Cause::Snapshot => statements.unknown("when and why the trouble that the snapshot holds began"),
        Cause::Gap { .. } => statements.unknown("what the lost records did; `kraftlog check` locates the damage"),
        Cause::Pattern(pattern) => {
            let members = words::some_of(timeline.members_of(incident).map(|member| member.at.offset), 8);
            let reason = match pattern.shape {
                Shape::RollingRestart => "each broker came back as a new process before the next one went",
                Shape::ClusterDown | Shape::LostRack(_) => "they were fenced within minutes, and were down together",
                _ => "each follows closely on the one before",
            };
            statements.add(
                Basis::Inferred,
                None,
                format!("the incidents at offsets {members} belong together: {reason}"),
            );
        }
    }
    if incident.effects.unclean_elections() > 0 {
        statements.losses(incident, timeline);
    }
    let first_unclean = timeline.events_of(incident).find_map(|event| match &event.what {
        What::Election { partition, risk: Some(risk), .. } => Some((event.at.offset, timeline.name(*partition), risk)),
        _ => None,
    });
    if let Some((offset, name, risk)) = first_unclean {
        statements.inferred(offset, format!("{name} elected a stale replica because {}", sentences::permission(risk)));
    }
    statements.0.sort_by_key(|statement| (statement.basis, statement.offset));
    statements.0
}

impl Statements {
    fn add(&mut self, basis: Basis, offset: Option<Offset>, text: impl Into<String>) {
        self.0.push(Statement { basis, offset, time: None, text: text.into() });
    }

    fn shown(&mut self, at: Moment, text: impl Into<String>) {
        self.0.push(Statement {
            basis: Basis::Shown,
            offset: Some(at.offset),
            time: Some(at.timestamp),
            text: text.into(),
        });
    }

    fn inferred(&mut self, offset: Offset, text: impl Into<String>) {
        self.add(Basis::Inferred, Some(offset), text);
    }

    fn unknown(&mut self, text: &str) {
        self.add(Basis::Unknown, None, text);
    }

    fn losses(&mut self, incident: &Incident, timeline: &Timeline) {
        const MOST_LISTED: usize = 20;
        if timeline.disks.brokers.is_empty() {
            return self.unknown(
                "whether any write was really lost; give the brokers' log directories or bundles to find out",
            );
        }
        let all = &timeline.risky_elections;
        let later = &all[all.partition_point(|election| election.at.offset < incident.first.offset)..];
        let during = later.iter().take_while(|election| election.at.offset <= incident.last.offset);
        let own = during.filter(|election| election.incident == incident.index);
        for election in own.take(MOST_LISTED) {
            let (name, verdict) = (timeline.name(election.partition), losses::verdict(election).unwrap_or_default());
            self.add(Basis::OnDisks, Some(election.at.offset), format!("{name}: {verdict}"));
        }
    }

    fn outage(&mut self, outage: &Outage, incident: &Incident, timeline: &Timeline) {
        let (id, lead_ms) = (outage.broker, incident.at.since(incident.first));
        if incident.follows(incident.first) {
            self.shown(incident.first, format!("broker {id} began to leave ISRs, {} earlier", duration(lead_ms)));
        }
        let fence = match outage.fenced == outage.restarted {
            true => "was replaced by a new, fenced process before it could be fenced",
            false => "was fenced",
        };
        let restart = outage.restarted.filter(|at| Some(*at) != outage.fenced || timeline.is_baseline(*at));
        let unfence = if outage.restarts > 0 { "was unfenced" } else { "was unfenced as the same process" };
        // A snapshot shows a state, not the record that brought it about.
        for (at, record, state) in [
            (outage.shutdown, "began a controlled shutdown", "was already shutting down in the snapshot"),
            (outage.fenced, fence, "was fenced already in the snapshot"),
            (restart, "registered as a new process", "was already a new process in the snapshot"),
            (outage.unfenced, unfence, "was already back in the snapshot"),
            (outage.unregistered, "was unregistered", "was already unregistered in the snapshot"),
        ] {
            if let Some(at) = at {
                self.shown(at, format!("broker {id} {}", if timeline.is_baseline(at) { state } else { record }));
            }
        }
        if outage.end().is_some_and(|end| timeline.is_baseline(end)) {
            self.unknown("when the outage ended; that is among the lost records");
        }
        if let Some(again) = outage.fenced_again {
            self.add(Basis::Shown, Some(again), "the fence was repeated, which is no new outage");
        }
        self.manner_of_stop(outage, incident, timeline);
    }

    fn manner_of_stop(&mut self, outage: &Outage, incident: &Incident, timeline: &Timeline) {
        let (id, fence) = (outage.broker, outage.fenced.unwrap_or(incident.at).offset);
        let is_fence_unseen = outage.fenced.is_some_and(|fenced| timeline.is_baseline(fenced));
        match (outage.stop, outage.restarted) {
            (Some(Stop::DroppedFromElr(offset)), _) => self.inferred(
                offset,
                format!(
                    "broker {id} crashed: the controller dropped it from the ELR as it registered, as it does after \
                     an unclean stop"
                ),
            ),
            _ if outage.shutdown.is_some() => return,
            (Some(Stop::KeptInElr), Some(restarted)) => {
                let text = format!("broker {id} stopped cleanly: it stayed in the ELR as it registered");
                return self.inferred(restarted.offset, text);
            }
            _ if is_fence_unseen => return,
            (_, None) if outage.unfenced.is_some() => {
                let who = match outage.unwatched {
                    Some(_) => format!("the controller had not heard from broker {id}, which kept running"),
                    None => format!("broker {id} missed its heartbeats, but kept running"),
                };
                self.inferred(fence, who);
                self.unknown("whether the process paused or the network failed");
            }
            _ if !outage.could_be_marked => {
                self.unknown("whether it stopped cleanly; this metadata.version does not mark controlled shutdowns")
            }
            _ if incident.has_lost_leadership => self.inferred(
                fence,
                format!(
                    "broker {id} made no controlled shutdown: it led partitions, and would have marked one before \
                     giving them up"
                ),
            ),
            _ => self.unknown("whether it stopped cleanly; a broker that leads nothing does so without a marker"),
        }
        if let Some((election, silence_ms)) = outage.unwatched {
            let silence = duration(silence_ms);
            self.inferred(
                election,
                format!("broker {id} may have been down for longer: no controller worked for {silence} just before"),
            );
        }
        self.unknown("when it really stopped; a missing broker is fenced one session timeout later, by default 9 s");
    }

    fn failover(&mut self, failover: &Failover, at: Moment) {
        let Failover { to, epoch, .. } = *failover;
        self.shown(at, format!("controller {to} won epoch {epoch} with the votes of {}", words::ids(&failover.votes)));
        if let Some((previous, silence)) = failover.previous.zip(failover.silence_ms) {
            let when = match silence {
                0.. => format!("{} before the next", duration(silence)),
                _ => format!(
                    "stamped {} after the next, so the leaders' clocks differ",
                    duration(silence.saturating_neg())
                ),
            };
            self.shown(previous.into(), format!("the last record of epoch {}, {when}", previous.epoch));
            let skipped = i64::from(epoch) - i64::from(previous.epoch) - 1;
            if skipped > 0 {
                self.inferred(
                    at.offset,
                    format!("{} in between left no record: no leader lasted", count(skipped, "election")),
                );
            }
            match failover.has_heartbeat {
                true if silence > 0 => {
                    self.inferred(previous.offset, "no metadata could change in that time; an idle leader writes NoOps")
                }
                true => {}
                false => self.unknown("how much of the silence was mere idleness; this cluster has written no NoOps"),
            }
        }
        self.unknown("why the last leader stopped leading");
    }
}
