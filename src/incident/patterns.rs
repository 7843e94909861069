//! Finds the incidents that together tell one story. Each belongs to one pattern at most, the first that fits.

use std::collections::BTreeMap;

use super::{Cause, Incident, Moment, Pattern, Severity, Shape};
use crate::wire::NodeId;

/// Twice may be chance.
const LEAST_REPEATS: usize = 3;
const ROLLING_GAP_MS: i64 = 30 * 60_000;
const FLAPPING_GAP_MS: i64 = 15 * 60_000;
const STORM_GAP_MS: i64 = 2 * 60_000;

/// Appends the patterns to `incidents`.
pub fn find(incidents: &mut Vec<Incident>, mut joint_outages: Vec<(Shape, Vec<usize>)>) {
    // A cluster that stops loses its racks on the way.
    joint_outages.sort_by_key(|(shape, _)| *shape != Shape::ClusterDown);
    for (shape, mut members) in joint_outages {
        if matches!(shape, Shape::LostRack(_)) {
            members.retain(|member| incidents[*member].outage().is_some_and(|outage| !outage.is_planned()));
        }
        if members.len() > 1 && members.iter().all(|member| incidents[*member].pattern.is_none()) {
            add(incidents, shape, members);
        }
    }
    find_rolling_restarts(incidents);
    find_repeats(incidents, Shape::FlappingBroker, FLAPPING_GAP_MS, |it| it.outage().map(|outage| outage.broker));
    find_repeats(incidents, Shape::FlappingIsr, FLAPPING_GAP_MS, lagging_broker);
    find_repeats(incidents, Shape::ElectionStorm, STORM_GAP_MS, |it| {
        matches!(it.cause, Cause::Failover(_)).then_some(NodeId(0))
    });
}

fn lagging_broker(incident: &Incident) -> Option<NodeId> {
    if let Cause::Lag { broker } = incident.cause { Some(broker) } else { None }
}

/// The indexes of the incidents that are in no pattern yet, in order.
fn unclaimed(incidents: &[Incident], is_wanted: impl Fn(&Incident) -> bool) -> Vec<usize> {
    let mut found: Vec<usize> =
        (0..incidents.len()).filter(|at| incidents[*at].pattern.is_none() && is_wanted(&incidents[*at])).collect();
    found.sort_by_key(|at| incidents[*at].at.offset);
    found
}

/// One broker after another comes back as a new process, each before the next goes.
fn find_rolling_restarts(incidents: &mut Vec<Incident>) {
    let outages = unclaimed(incidents, |incident| incident.outage().is_some());
    let follows = |a: &usize, b: &usize| match restart(&incidents[*a]).zip(restart(&incidents[*b])) {
        Some(((first, _, back), (second, gone, _))) => {
            first != second && back.offset < gone.offset && gone.since(back) <= ROLLING_GAP_MS
        }
        None => false,
    };
    let runs: Vec<&[usize]> = outages.chunk_by(follows).collect();
    let lags = unclaimed(incidents, |incident| lagging_broker(incident).is_some());
    for run in runs {
        let mut brokers: Vec<NodeId> = run.iter().flat_map(|member| incidents[*member].nodes.clone()).collect();
        brokers.sort_unstable();
        brokers.dedup();
        if brokers.len() < LEAST_REPEATS {
            continue;
        }
        let members = run.iter().copied().chain(aftermath(incidents, run, &lags)).collect();
        add(incidents, Shape::RollingRestart, members);
    }
}

/// The broker, when it went and when it was back, if the incident is a restart that was no crash.
fn restart(incident: &Incident) -> Option<(NodeId, Moment, Moment)> {
    let outage = incident.outage().filter(|outage| outage.restarted.is_some() && !outage.is_crash())?;
    Some((outage.broker, incident.at, outage.unfenced?))
}

/// Those of `lags` that follow a restart in `run`, as a broker often falls behind once more before it has settled.
fn aftermath(incidents: &[Incident], run: &[usize], lags: &[usize]) -> Vec<usize> {
    let mut found = Vec::new();
    for (place, member) in run.iter().enumerate() {
        let Some((broker, gone, back)) = restart(&incidents[*member]) else { continue };
        let next = run.get(place + 1).map(|next| incidents[*next].at);
        let is_soon = |at: Moment| at.since(back) <= FLAPPING_GAP_MS && next.is_none_or(|next| at <= next);
        let later = &lags[lags.partition_point(|lag| incidents[*lag].at <= gone)..];
        let soon = later.iter().copied().take_while(|lag| is_soon(incidents[*lag].at));
        found.extend(
            soon.filter(|lag| incidents[*lag].pattern.is_none() && lagging_broker(&incidents[*lag]) == Some(broker)),
        );
    }
    found
}

/// Incidents with the same `subject`, each starting within `gap_ms` of the one before.
fn find_repeats(incidents: &mut Vec<Incident>, shape: Shape, gap_ms: i64, subject: fn(&Incident) -> Option<NodeId>) {
    let mut by_subject: BTreeMap<Option<NodeId>, Vec<usize>> = BTreeMap::new();
    for index in unclaimed(incidents, |incident| subject(incident).is_some()) {
        by_subject.entry(subject(&incidents[index])).or_default().push(index);
    }
    for series in by_subject.values() {
        let runs: Vec<_> = series.chunk_by(|a, b| incidents[*b].at.since(incidents[*a].at) <= gap_ms).collect();
        for run in runs.into_iter().filter(|run| run.len() >= LEAST_REPEATS) {
            add(incidents, shape.clone(), run.to_vec());
        }
    }
}

fn add(incidents: &mut Vec<Incident>, shape: Shape, mut members: Vec<usize>) {
    members.sort_by_key(|member| incidents[*member].start().offset);
    let mut whole = Incident::new(incidents.len(), Cause::Snapshot, incidents[members[0]].start());
    let mut severity = if shape == Shape::RollingRestart { Severity::Info } else { Severity::Warning };
    let (mut is_open, index) = (false, incidents.len());
    for member in &members {
        let member = &mut incidents[*member];
        member.pattern = Some(index);
        (whole.first, whole.last) = (whole.first.min(member.first), whole.last.max(member.last));
        whole.elected.extend(&member.elected);
        whole.was_noticed_late |= member.was_noticed_late;
        whole.effects.absorb(&member.effects);
        member.nodes.iter().for_each(|node| whole.involve(*node));
        (severity, is_open) = (severity.max(member.severity()), is_open || member.is_open());
    }
    incidents.push(Incident { cause: Cause::Pattern(Pattern { shape, members, severity, is_open }), ..whole });
}
