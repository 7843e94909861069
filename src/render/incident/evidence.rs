//! The case for an incident's cause: what the log shows, what follows from that, and what it cannot say.

use super::sentences;
use crate::incident::{Cause, Failover, Family, Incident, Moment, Outage, Shape, Stop, Timeline, What};
use crate::row::{Row, row};
use crate::wire::Offset;
use crate::words::{self, count, duration};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    Shown,
    Inferred,
    Unknown,
}

impl Basis {
    pub const ALL: [Self; 3] = [Self::Shown, Self::Inferred, Self::Unknown];

    pub fn name(self) -> &'static str {
        match self {
            Self::Shown => "shown",
            Self::Inferred => "inferred",
            Self::Unknown => "unknown",
        }
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::Shown => "The log shows",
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
    pub text: String,
}

impl Statement {
    pub fn row(&self) -> Row<'static> {
        row! { "basis": self.basis.name(), "offset": self.offset, "text": self.text.clone() }
    }
}

#[derive(Default)]
struct Case(Vec<Statement>);

pub fn of(incident: &Incident, timeline: &Timeline) -> Vec<Statement> {
    let (mut case, at) = (Case::default(), incident.at);
    match &incident.cause {
        Cause::Outage(outage) => case.outage(outage, incident, timeline),
        Cause::Lag { broker } => {
            case.shown(at, format!("broker {broker} began to leave ISRs, and no fence or shutdown explains it"));
            case.unknown("why it fell behind; its load, its disks and the network are the usual causes");
        }
        Cause::DiskFailure { broker, directories } => {
            case.shown(at, format!("broker {broker} no longer lists directory {}", words::join(directories, ", ")));
            case.unknown("the directory's path, which the meta.properties with that directory.id gives away");
        }
        Cause::Unregistration { broker } => case.shown(at, format!("broker {broker} was unregistered")),
        Cause::Failover(failover) => case.failover(failover, at),
        Cause::Routine(Family::Creation | Family::Brokers) => {}
        Cause::Routine(Family::Elections) => {
            case.unknown("whether a person or the controller's balancing asked for it")
        }
        Cause::Routine(_) => case.unknown("who made these changes"),
        Cause::Snapshot => case.unknown("when and why the trouble that the snapshot holds began"),
        Cause::Gap { .. } => case.unknown("what the lost records did; `kraftlog check` locates the damage"),
        Cause::Pattern(pattern) => {
            let members = words::some_of(timeline.members_of(incident).map(|member| member.at.offset), 8);
            let reason = match pattern.shape {
                Shape::RollingRestart => "each broker came back as a new process before the next one went",
                Shape::ClusterDown | Shape::LostRack(_) => "they were fenced within minutes, and were down together",
                _ => "each follows closely on the one before",
            };
            case.add(Basis::Inferred, None, format!("the incidents at offsets {members} belong together: {reason}"));
        }
    }
    if incident.effects.unclean_elections() > 0 {
        case.unknown("whether any write was really lost; only the partitions' own logs can show that");
    }
    let first_unclean = timeline.events_of(incident).find_map(|event| match &event.what {
        What::Election { partition, risk: Some(risk), .. } => Some((event.at.offset, timeline.name(*partition), risk)),
        _ => None,
    });
    if let Some((offset, name, risk)) = first_unclean {
        case.inferred(offset, format!("{name} elected a stale replica because {}", sentences::permission(risk)));
    }
    case.0.sort_by_key(|statement| (statement.basis, statement.offset));
    case.0
}

impl Case {
    fn add(&mut self, basis: Basis, offset: Option<Offset>, text: impl Into<String>) {
        self.0.push(Statement { basis, offset, text: text.into() });
    }

    fn shown(&mut self, at: Moment, text: impl Into<String>) {
        self.add(Basis::Shown, Some(at.offset), text);
    }

    fn inferred(&mut self, offset: Offset, text: impl Into<String>) {
        self.add(Basis::Inferred, Some(offset), text);
    }

    fn unknown(&mut self, text: &str) {
        self.add(Basis::Unknown, None, text);
    }

    fn outage(&mut self, outage: &Outage, incident: &Incident, timeline: &Timeline) {
        let (id, lead_ms) = (outage.broker, incident.at.since(incident.first));
        if lead_ms > 0 {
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
                self.inferred(fence, format!("broker {id} missed its heartbeats, but kept running"));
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
                format!("broker {id} may have been down for longer: no controller led for {silence} just before"),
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
                false => self.unknown("how much of the silence was mere idleness; this metadata.version has no NoOps"),
            }
        }
        self.unknown("why the last leader stopped leading");
    }
}
