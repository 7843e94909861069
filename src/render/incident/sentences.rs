//! Incidents and events in words. None of it is escaped yet.

use super::item::{listed, named};
use super::losses;
use crate::history::{Election, ValueChange};
use crate::incident::{
    Administered, Cause, Effect, Ending, Event, Failover, Family, Incident, Length, Loss, Moment, NAMED_EVENTS, Note,
    Outage, Pattern, Risk, Severity, Shape, Stop, Timeline, UncleanSetting, VoterChange, What,
};
use crate::record::acl::acl_in_words;
use crate::record::codes::MIGRATION_STATE;
use crate::record::version::METADATA_VERSION;
use crate::render::{Presentation, changes, text};
use crate::wire::{NodeId, Offset};
use crate::words::{self, count, duration};

/// The cause, then its effects: `broker 14 lost for 39.3 s, came back as a new process: 4 leaders moved`.
pub fn summary(incident: &Incident, timeline: &Timeline, look: &Presentation) -> String {
    let effects = effects_in_brief(incident, timeline, look);
    match (cause(incident, timeline), effects.is_empty()) {
        (cause, true) => cause,
        (cause, false) if cause.is_empty() => effects,
        (cause, false) => format!("{cause}: {effects}"),
    }
}

/// Empty for routine changes, whose cause is someone's wish.
pub fn cause(incident: &Incident, timeline: &Timeline) -> String {
    match &incident.cause {
        Cause::Outage(outage) => of_outage(outage, incident, timeline),
        Cause::Lag { broker } => format!("broker {broker} fell out of sync"),
        Cause::DiskFailure { broker, directories } => {
            format!("broker {broker} lost {}", count(directories.len(), "disk"))
        }
        Cause::Unregistration { broker } => format!("broker {broker} unregistered"),
        Cause::Registration { broker } => format!("broker {broker} registered, and was taken out of ISRs"),
        Cause::Silence { leader } => {
            let who = leader.map_or("the controller".into(), |leader| format!("controller {leader}"));
            format!("{who} wrote nothing for {}", duration(incident.last.since(incident.at)))
        }
        Cause::Failover(failover) => of_failover(failover),
        Cause::Routine(Family::Creation) => "cluster created".into(),
        Cause::Routine(_) => String::new(),
        Cause::Snapshot if timeline.extent.is_some_and(|(start, _)| start == incident.at) => {
            "the history starts from a snapshot".into()
        }
        Cause::Snapshot => "the history resumes from a snapshot".into(),
        Cause::Gap { from, resumes_at: Some(next) } => {
            format!("the log is damaged, so what happened at {} is unknown", words::offsets(*from, *next - 1))
        }
        Cause::Gap { from, resumes_at: None } => format!("the log is damaged from offset {from} on"),
        Cause::Pattern(pattern) => of_pattern(pattern, incident, timeline),
    }
}

/// `39.3 s`, `at least 39.3 s`, `at most 39.3 s` or `an unknown time`.
pub fn length(length: Length) -> String {
    match (length.may_be_longer, length.may_be_shorter) {
        (true, true) => "an unknown time".into(),
        (true, false) if length.ms == 0 => "an unknown time".into(),
        (true, false) => format!("at least {}", duration(length.ms)),
        (false, true) => format!("at most {}", duration(length.ms)),
        (false, false) => duration(length.ms),
    }
}

/// From the fence to the broker's return.
pub fn time_away(outage: &Outage, incident: &Incident, timeline: &Timeline) -> Length {
    timeline.length(incident, outage.fenced.unwrap_or(incident.at), outage.end())
}

fn of_outage(outage: &Outage, incident: &Incident, timeline: &Timeline) -> String {
    let (id, began) = (outage.broker, outage.fenced.unwrap_or(incident.at));
    let away = time_away(outage, incident, timeline);
    let (lasted, so_far) = (length(away), duration(away.ms));
    let stopped = if outage.shutdown.is_some() { "shut down (controlled)" } else { "fenced" };
    let process = match outage.restarts {
        0 => "the same process".into(),
        1 => "a new process".into(),
        starts => format!("a new process after {starts} starts"),
    };
    let manner = match outage.stop {
        Some(Stop::DroppedFromElr(_)) => " (crash inferred)",
        Some(Stop::KeptInElr) => " (clean stop inferred)",
        None => "",
    };
    match (outage.fenced, outage.unfenced, outage.unregistered) {
        (None, None, None) => format!("broker {id} is in a controlled shutdown as the log ends"),
        (_, None, Some(gone)) if timeline.is_baseline(gone) => {
            format!("broker {id} {stopped}, unregistered {lasted} later")
        }
        (_, None, Some(_)) => format!("broker {id} {stopped}, never returned, unregistered {lasted} later"),
        (_, None, None) if outage.restarted.is_some() => {
            format!("broker {id} {stopped} and restarted, but is still fenced after {so_far}")
        }
        (_, None, None) if timeline.is_baseline(began) && timeline.end().since(began) == 0 => {
            format!("broker {id} was already {stopped} in the snapshot")
        }
        (_, None, None) if timeline.end().since(began) == 0 => format!("broker {id} {stopped} as the log ends"),
        (_, None, None) => format!("broker {id} {stopped}, not back after {so_far}"),
        _ if outage.shutdown.is_some() => format!("broker {id} {stopped}, back after {lasted}"),
        _ => format!("broker {id} lost for {lasted}, came back as {process}{manner}"),
    }
}

fn of_failover(failover: &Failover) -> String {
    let Failover { from, to, epoch, .. } = *failover;
    let election = match from {
        Some(from) if from == to => format!("controller {to} re-elected"),
        Some(from) => format!("controller {to} took over from {from}"),
        None => format!("controller {to} elected"),
    };
    let silence = failover.silence_ms.filter(|silence| *silence >= 0);
    let silence = silence.map(|silence| format!(" after {} of silence", duration(silence))).unwrap_or_default();
    format!("{election} in epoch {epoch}{silence}")
}

fn of_pattern(pattern: &Pattern, whole: &Incident, timeline: &Timeline) -> String {
    let (members, nodes) = (timeline.members_of(whole), &whole.nodes);
    let outages = members.clone().filter_map(Incident::outage).count();
    let (lasted, brokers) = (length(timeline.length_of_incident(whole)), words::some_of(nodes, 6));
    let what = match &pattern.shape {
        Shape::ClusterDown => format!("all brokers down at once ({brokers})"),
        Shape::LostRack(rack) => format!("rack {rack} lost (brokers {brokers})"),
        Shape::RollingRestart => {
            format!("rolling restart, {} of {} in {lasted}", count(outages, "restart"), count(nodes.len(), "broker"))
        }
        Shape::FlappingBroker => format!("broker {brokers} flapping, {} in {lasted}", count(outages, "outage")),
        Shape::FlappingIsr => {
            format!("ISRs flapping, broker {brokers} fell behind {} in {lasted}", count(members.count(), "time"))
        }
        Shape::ElectionStorm => format!("election storm, {} in {lasted}", count(members.count(), "failover")),
    };
    format!("inferred: {what}")
}

/// The same with a verb, to follow `At 05:47:13,`.
pub fn pattern_as_clause(pattern: &Pattern, whole: &Incident, timeline: &Timeline) -> String {
    let (brokers, times) = (named("broker", &whole.nodes), count(pattern.members.len(), "time"));
    // A broker that leads nothing shuts down without a marker.
    let is_marked = |member: &Incident| member.outage().is_some_and(Outage::is_planned);
    let members = || timeline.members_of(whole);
    let was_shut_down =
        members().any(is_marked) && members().all(|member| is_marked(member) || !member.has_lost_leadership);
    match &pattern.shape {
        Shape::ClusterDown if was_shut_down => {
            format!("the whole cluster appears to have been shut down: {brokers} stopped together")
        }
        Shape::ClusterDown => format!("{brokers} began to go down, until none was left"),
        Shape::LostRack(rack) => format!("rack {rack} appears to have failed: {brokers} went down together"),
        Shape::RollingRestart => format!("what appears to be a rolling restart of {brokers} began"),
        Shape::FlappingBroker => format!("{brokers} began to come and go, {times} in all"),
        Shape::FlappingIsr => format!("{brokers} began to fall behind, {times} in all"),
        Shape::ElectionStorm => format!("the controllers began to change their leader, {times} in all"),
    }
}

/// Whether the incident's [`summary`] spells the event out, and does not merely count it.
pub fn is_named_in_summary(event: &Event, incident: &Incident) -> bool {
    match (&incident.cause, &event.what) {
        (Cause::Routine(Family::Creation), What::Note(note)) => match &**note {
            Note::Administration(_, Administered::Feature { name, .. }) => name == METADATA_VERSION,
            other => matches!(other, Note::FirstLeader { .. }),
        },
        (Cause::Routine(Family::Reassignments), What::Reassignment { .. }) => incident.effects.count(event.effect) == 1,
        (Cause::Routine(Family::Creation | Family::Elections | Family::Reassignments), _) => false,
        (Cause::Routine(_) | Cause::Failover(_), _) => incident.effects.total() <= NAMED_EVENTS,
        _ => false,
    }
}

fn effects_in_brief(incident: &Incident, timeline: &Timeline, look: &Presentation) -> String {
    let (effects, events) = (&incident.effects, timeline.events_of(incident));
    let is_one_kind = Effect::ALL.iter().any(|effect| effects.count(*effect) == effects.total());
    let named = events.filter(|event| is_named_in_summary(event, incident));
    let named: Vec<String> = named.map(|event| self::event(event, timeline, look)).collect();
    match incident.cause {
        Cause::Routine(Family::Creation) => return named.join(", "),
        Cause::Routine(Family::Reassignments) if effects.count(Effect::Reassignment) == 1 => {
            return [named, counts(incident, |effect| effect != Effect::Reassignment)].concat().join(", ");
        }
        Cause::Routine(Family::Brokers) if is_one_kind && effects.count(Effect::BrokerJoined) > 1 => {
            return format!("brokers {} joined", words::some_of(&incident.nodes, 8));
        }
        _ if !named.is_empty() => return named.join("; "),
        _ => {}
    }

    let is_telling = |effect| match effect {
        Effect::OutOfSync if matches!(incident.cause, Cause::Lag { .. }) => true,
        Effect::OutOfSync => effects.spans(effect).open > 0 && effects.count(Effect::Offline) == 0,
        Effect::Recovering => effects.unclean_elections() == 0,
        Effect::LeaderRestored | Effect::TopicDeleted => false,
        // Every offline partition is under its minimum too.
        Effect::UnderMinIsr => {
            let longest_ms = |effect| effects.spans(effect).longest.ms;
            effects.count(effect) > effects.count(Effect::Offline) || longest_ms(effect) > longest_ms(Effect::Offline)
        }
        _ => true,
    };
    let deleted = timeline.events_of(incident).filter(|event| event.effect == Effect::TopicDeleted);
    let deleted = deleted.filter_map(Event::topic).map(|topic| &timeline.topics[topic as usize].0);
    let mut brief = match effects.count(Effect::TopicDeleted) {
        0 => Vec::new(),
        1 => vec![format!("topic {} deleted", listed(deleted, 1))],
        topics => vec![format!("topics {} deleted", listed(deleted.take(NAMED_EVENTS as usize), topics))],
    };
    brief.extend(counts(incident, is_telling));
    words::join(if brief.is_empty() { counts(incident, |_| true) } else { brief }, ", ")
}

/// One phrase for each effect that there was.
pub fn counts(incident: &Incident, is_wanted: impl Fn(Effect) -> bool) -> Vec<String> {
    let effects = &incident.effects;
    let (stale, crashed) = (effects.count(Effect::Unclean), effects.count(Effect::LastKnown));
    let phrase = |effect: Effect| match effect {
        Effect::LastKnown if stale > 0 => None,
        Effect::Unclean if crashed > 0 => {
            let [all, stale, crashed] = [stale + crashed, stale, crashed].map(words::thousands);
            Some(format!("{all} unclean elections ({stale} of a stale replica, {crashed} of a crashed last leader)"))
        }
        _ => Some(counted(incident, effect)),
    };
    effects.present().filter(|effect| is_wanted(*effect)).filter_map(phrase).collect()
}

/// `3 partitions offline (longest 39.3 s, 1 to the end)`.
fn counted(incident: &Incident, effect: Effect) -> String {
    let effects = &incident.effects;
    let (number, (noun, rest), spans) = (effects.count(effect), effect.words(), effects.spans(effect));
    let mut remarks = Vec::new();
    if effect == Effect::Reassignment {
        for (number, how) in [(effects.completed, "completed"), (effects.cancelled, "cancelled")] {
            if number > 0 {
                remarks.push(format!("{} {how}", words::thousands(number)));
            }
        }
    } else if effect.is_span() && spans.open < number {
        remarks.push(format!("{}{}", if number == 1 { "" } else { "longest " }, length(spans.longest)));
    }
    match spans.open {
        0 => {}
        open if open == number => remarks.push("to the end".into()),
        open => remarks.push(format!("{} to the end", words::thousands(open))),
    }
    let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
    // Where one member of a pattern follows another, the same partition is counted in each.
    let may_repeat = !incident.members().is_empty() && !spans.are_simultaneous() && !rest.is_empty();
    match may_repeat {
        true => format!("{noun}s{rest} {}{remarks}", count(number, "time")),
        false => format!("{}{rest}{remarks}", count(number, noun)),
    }
}

pub fn event(event: &Event, timeline: &Timeline, look: &Presentation) -> String {
    let name = event.partition().map(|partition| timeline.name(partition)).unwrap_or_default();
    let lasted = || lasting(event, timeline);
    match &event.what {
        What::Offline { .. } => format!("{name} offline {}", lasted()),
        What::UnderMinIsr { min_isr, .. } => format!("{name} under its min ISR of {min_isr} {}", lasted()),
        What::Recovering { leader, .. } => format!("{name}: leader {leader} recovering {}", lasted()),
        What::OutOfSync { broker, .. } => format!("{name}: {broker} out of the ISR {}", lasted()),
        What::Election { kind, from, to, risk, .. } => {
            let how = match kind {
                _ if event.effect.severity() == Severity::Critical => {
                    format!("unclean: {}", risky_election(*to, event.effect, risk.as_deref(), event.at, timeline))
                }
                Election::Preferred => "preferred".into(),
                Election::Reassignment => "by the reassignment".into(),
                Election::Eligible => "from the ELR, which holds all committed writes".into(),
                _ => "clean".into(),
            };
            match from == to {
                true => format!("{name}: {to} stayed the leader, {how}"),
                false => format!("{name}: leader {} → {to}, {how}", text::leader(*from)),
            }
        }
        What::Reassignment { replicas, .. } => {
            let outcome = match event.end {
                Some((end, _)) if end == event.at => "completed at once".into(),
                Some((end, Ending::Deleted)) => {
                    format!("deleted with its topic after {}", duration(end.since(event.at)))
                }
                Some((_, Ending::Unseen)) => "ended where records are lost".into(),
                Some((_, ending)) => format!("{} after {}", ending.name(), length(timeline.length_of_span(event))),
                None => format!("still running after {}", duration(timeline.end().since(event.at))),
            };
            format!(
                "reassignment of {name} from {} to {} {outcome}",
                text::ids(&replicas.from),
                text::ids(&replicas.to)
            )
        }
        What::Topic { topic, partitions_before: before, partitions } => {
            let (name, id) = &timeline.topics[*topic as usize];
            let size = count((*before).max(*partitions), "partition");
            match event.effect {
                Effect::TopicGrown => format!("topic {name} grown from {before} to {size}"),
                Effect::TopicRecreated => format!("topic {name} recreated with {size}, now id {id}"),
                Effect::TopicDeleted => format!("topic {name} deleted with {size}, was id {id}"),
                _ => format!("topic {name} created with {size}"),
            }
        }
        What::Note(note) => of_note(note, look),
    }
}

fn of_note(note: &Note, look: &Presentation) -> String {
    let action = action(note);
    match note {
        Note::BrokerJoined { id, rack, is_in_zookeeper_mode } => {
            let rack = rack.as_ref().map(|rack| format!(" in rack {rack}")).unwrap_or_default();
            format!("broker {id} joined{rack}{}", if *is_in_zookeeper_mode { " in ZooKeeper mode" } else { "" })
        }
        Note::BrokerMigrated { id } => format!("broker {id} now runs in KRaft mode"),
        Note::Cordoned { id, directories } => format!("broker {id} has {} cordoned", count(directories, "directory")),
        Note::FirstLeader { id, epoch } => format!("controller {id} leads epoch {epoch}"),
        Note::Voter { id, voters, .. } => format!("voter {id} {action} (now {})", text::ids(voters)),
        Note::Controller { id, .. } => format!("controller {id} {action}"),
        Note::Administration(_, subject) => match subject {
            Administered::Config { resource, key, change, .. } => {
                format!("config of {resource}: {}", changes::setting(key, change, look))
            }
            Administered::Quota { subject, key, change } => {
                format!("quota of {subject}: {}", changes::setting(key, change, look))
            }
            Administered::Feature { name, change } => match change {
                ValueChange::Set(_) => format!("{name} set to {}", changes::feature(name, change)),
                ValueChange::Changed(..) => format!("{name} {action}: {}", changes::feature(name, change)),
                ValueChange::Deleted(_) => format!("{name} turned off, {}", changes::feature(name, change)),
            },
            Administered::Acl(acl) => format!("ACL {action}: {}", acl_in_words(acl)),
            Administered::User(name) => format!("user {name} {action}"),
            Administered::Token(token) => format!("token {} {action}, {}", token.token_id, changes::token(token, look)),
            Administered::Migration(phase) => format!("ZooKeeper migration enters {}", MIGRATION_STATE.name(*phase)),
        },
    }
}

/// One word, which is also the `type` of the note's row.
pub fn action(note: &Note) -> &'static str {
    match note {
        Note::BrokerJoined { .. } => "registered",
        Note::BrokerMigrated { .. } => "migrated",
        Note::Cordoned { .. } => "cordon-changed",
        Note::FirstLeader { .. } => "elected",
        Note::Voter { change: VoterChange::Added, .. } => "added",
        Note::Voter { change: VoterChange::Removed, .. } => "removed",
        Note::Voter { change: VoterChange::Replaced, .. } => "replaced",
        Note::Voter { change: VoterChange::Moved, .. } => "moved",
        Note::Controller { event, .. } | Note::Administration(event, _) => event.name(),
    }
}

/// Why Kafka would run an unclean election.
pub fn permission(risk: &Risk) -> &'static str {
    match risk.setting {
        UncleanSetting::On => "unclean.leader.election.enable is set",
        UncleanSetting::OnIfHeeded => {
            "someone asked for it, or unclean.leader.election.enable did, which is set and works from Kafka 3.9 on"
        }
        UncleanSetting::Ignored => {
            "someone asked for it; unclean.leader.election.enable is set, but Kafka ignores it before 3.9"
        }
        UncleanSetting::Off => "someone asked for it; no setting allows it",
        UncleanSetting::Unknown => "someone asked for it, or server.properties allows it; no config in the log does",
    }
}

/// `for 14.4 s, until 13 was elected (unclean)`.
fn lasting(event: &Event, timeline: &Timeline) -> String {
    let lasted = timeline.length_of_span(event);
    let Some((_, ending)) = event.end else { return format!("for {}, and still at the end", length(lasted)) };
    let until = match ending {
        Ending::Elected(kind, leader) => format!(", until {leader} was elected ({})", kind.name()),
        Ending::MinIsrChanged => ", until min.insync.replicas was changed".into(),
        Ending::Removed => ", until it was reassigned away".into(),
        Ending::Deleted => ", until its topic was deleted".into(),
        Ending::Unseen => "; its end is among lost records".into(),
        _ => String::new(),
    };
    format!("for {}{until}", length(lasted))
}

/// What the election of `leader` lost, or may have lost.
pub fn risky_election(leader: NodeId, effect: Effect, risk: Option<&Risk>, at: Moment, timeline: &Timeline) -> String {
    let (state, fear) = match (effect, risk) {
        (Effect::EmptyLeader, _) => (
            "came back without the disk that held this partition",
            format!(
                "{leader} came back without the disk that held this partition, so every earlier message is lost, unless the files were copied over"
            ),
        ),
        (_, Some(risk)) => ("was out of sync", format!("{leader} {}", exposure(risk, at, timeline))),
        (_, None) => (
            "led last and crashed",
            format!("{leader} led last and crashed, so only writes that it had not flushed may be lost"),
        ),
    };
    let election = timeline.risky_election(at);
    match election.and_then(|election| Some((&election.loss, losses::verdict(election)?))) {
        Some((Loss::Lost(_) | Loss::Nothing, verdict)) => {
            format!("{leader} {state}, and the disks show that {verdict}")
        }
        Some((_, verdict)) => format!("{fear}; {verdict}"),
        None => fear,
    }
}

/// What a replica that is elected at `now` may lack, as the rest of a sentence about it.
pub fn exposure(risk: &Risk, now: Moment, timeline: &Timeline) -> String {
    match risk.left_isr {
        None => "was never seen in the ISR, so any write may be lost".into(),
        Some(left) if left.offset == Offset::UNKNOWN => {
            "was out of the ISR already in the snapshot, so writes from an unknown time may be lost".into()
        }
        Some(left) if timeline.is_baseline(left) => format!(
            "was out of the ISR for at least {}, since before the snapshot at metadata offset {}, so writes from an unknown \
             time up to metadata offset {} may be lost",
            duration(now.since(left)),
            left.offset,
            risk.led_until.offset
        ),
        Some(left) if left.offset >= risk.led_until.offset => {
            "was in the ISR until the partition went offline, so only writes that it had not flushed may be lost".into()
        }
        Some(left) => format!(
            "was out of the ISR for {}, so writes from the {} between metadata offsets {} and {} may be lost",
            duration(now.since(left)),
            duration(risk.led_until.since(left)),
            left.offset,
            risk.led_until.offset
        ),
    }
}
