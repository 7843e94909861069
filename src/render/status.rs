//! `status` as a screen, a document and gauges.

use std::io::{self, Write};

use super::entities::troubles;
use super::prometheus::{node_labels, write_gauge};
use super::text::{ids, write_labelled};
use super::{Cell, Presentation, Tone, shared};
use crate::history::Summary;
use crate::record::codes::MIGRATION_STATE;
use crate::record::version::METADATA_VERSION;
use crate::row::{Row, Value, row};
use crate::state::{BrokerState, Entity, Kind};
use crate::wire::NodeId;
use crate::words::{self, count};

const INDENT: usize = 11;

pub fn write_screen(out: &mut dyn Write, summary: &Summary, look: &Presentation) -> io::Result<()> {
    let image = summary.image();
    let others =
        lesser_kinds().map(|(kind, noun)| (image.entities(kind).count(), noun)).filter(|(number, _)| *number > 0);
    let plain = |lines: Vec<String>| lines.into_iter().filter(|line| !line.is_empty()).map(Cell::from).collect();
    let sections: [(&str, Vec<Cell>); 10] = [
        ("Node", plain(identity(summary))),
        ("Files", plain(vec![files(summary)])),
        ("Log", plain(range(summary, look))),
        ("Committed", plain(vec![committed(summary)])),
        ("Versions", plain(versions(summary))),
        ("Quorum", plain(quorum(summary, look))),
        ("Brokers", plain(vec![brokers(summary)])),
        (
            "Topics",
            plain(vec![format!(
                "{}, with {}",
                words::thousands(image.topics.len()),
                count(summary.partitions.all, "partition")
            )]),
        ),
        ("Also", plain(vec![words::join(others.map(|(number, noun)| count(number, noun)), ", ")])),
        ("Trouble", trouble(summary)),
    ];
    for (title, lines) in sections {
        for (index, line) in lines.iter().enumerate() {
            write_labelled(out, &Cell::toned(if index == 0 { title } else { "" }, Tone::Strong), INDENT, line, look)?;
        }
    }
    Ok(())
}

/// Those that are only counted, each with its noun.
fn lesser_kinds() -> impl Iterator<Item = (Kind, &'static str)> {
    Kind::ALL.into_iter().filter_map(|kind| Some((kind, kind.facts().counted_as?)))
}

fn identity(Summary { node, .. }: &Summary) -> Vec<String> {
    let who = match node.id().zip(node.cluster_id()) {
        Some((_, cluster)) if node.log.origin.is_some() => format!("the running cluster {cluster}"),
        None if node.log.origin.is_some() => "a running cluster that does not tell its id".into(),
        Some((NodeId(..0), cluster)) => format!("a fetched copy, of cluster {cluster}"),
        Some((id, cluster)) => {
            format!("{id}, of cluster {cluster}{}", if node.log.is_running { ", running" } else { "" })
        }
        None => "unknown, without a readable meta.properties".into(),
    };
    let disks = node.disks.iter().skip(1).map(|disk| disk.folder.path.display());
    vec![who, words::join([node.path.display()].into_iter().chain(disks), ", ")]
}

fn files(Summary { node, .. }: &Summary) -> String {
    let log = &node.log;
    let total = words::size(log.snapshot_size());
    let sizes = match &*log.snapshots {
        [] => String::new(),
        [_] => format!(" ({total})"),
        [.., newest] => format!(" ({total}, the newest {})", words::size(newest.file.size)),
    };
    format!(
        "{} ({}), {}{sizes}",
        count(log.segments.len(), "segment"),
        words::size(log.size()),
        count(log.snapshots.len(), "snapshot")
    )
}

fn range(summary: &Summary, look: &Presentation) -> Vec<String> {
    let Some(last) = summary.last else { return vec!["empty".into()] };
    let (time, zone) = (|timestamp| look.clock.to_the_second(timestamp), look.clock.zone_name());
    let Some(first) = summary.first.filter(|first| first.offset <= last.offset) else {
        return vec![match summary.committed_through() {
            Some(offset) => {
                format!("only a snapshot, of offset {offset}, epoch {}, {} {zone}", last.epoch, time(last.timestamp))
            }
            None => "only a checkpoint, whose name gives no offset".into(),
        }];
    };
    let rebuilt = if summary.earliest_state > first.offset {
        format!("; states from {} on", summary.earliest_state)
    } else {
        String::new()
    };
    vec![
        format!("{}, last epoch {}{rebuilt}", words::offsets(first.offset, last.offset), last.epoch),
        format!(
            "{} to {} {zone} ({})",
            time(first.timestamp),
            time(last.timestamp),
            words::duration(last.timestamp - first.timestamp)
        ),
    ]
}

fn committed(summary: &Summary) -> String {
    match (summary.committed_through(), summary.last.filter(|_| summary.first.is_some())) {
        (_, Some(last)) if summary.node.is_fetched() => {
            format!("through {}, since only committed records are fetched", last.offset)
        }
        (Some(offset), Some(last)) if last.offset > offset => {
            format!(
                "through {offset} for certain (a snapshot); one copy cannot tell for the rest, but `kraftlog compare` on several can"
            )
        }
        (Some(offset), _) => format!("through {offset} (a snapshot)"),
        (None, Some(_)) => "one copy cannot tell, but `kraftlog compare` on several can".into(),
        (None, None) => String::new(),
    }
}

fn versions(summary: &Summary) -> Vec<String> {
    let image = summary.image();
    let metadata = match (image.metadata_version(), summary.bootstrap_version) {
        (Some(version), _) => format!("{METADATA_VERSION} {version}"),
        (None, Some(version)) => format!("formatted with {METADATA_VERSION} {version}"),
        (None, None) if image.vendor().is_some() => String::new(),
        (None, None) => format!("no {METADATA_VERSION} is set"),
    };
    let others = image.entities(Kind::Features).filter_map(|feature| match feature {
        Entity::Feature { name, level } if name != METADATA_VERSION => {
            Some(format!("{}={level}", name.trim_end_matches(".version")))
        }
        _ => None,
    });
    let migration = image
        .migration_state
        .filter(|state| *state != 0)
        .map(|state| format!("ZooKeeper migration {}", MIGRATION_STATE.name(state)));
    let vendor =
        image.vendor().map(|vendor| format!("{vendor}, with {} of its own", count(image.foreign_records, "record")));
    vec![vendor.unwrap_or_default(), metadata, words::join(others, ", "), migration.unwrap_or_default()]
}

fn quorum(summary: &Summary, look: &Presentation) -> Vec<String> {
    let (quorum, voters) = (&summary.image().quorum, summary.voters());
    let mode = match summary.is_dynamic() {
        Some(true) => "dynamic",
        Some(false) => "static",
        None => "static or dynamic",
    };
    let membership = if voters.is_empty() {
        "its voters are not in these files".into()
    } else {
        format!("{mode}, voters {}", ids(&voters))
    };
    let leader = quorum.leadership.as_ref().map(|leadership| {
        let since = leadership.since;
        format!(
            "{} leads epoch {} since {} (offset {})",
            leadership.leader,
            since.epoch,
            look.clock.to_the_second(since.timestamp),
            since.offset
        )
    });
    let known = quorum.leadership.as_ref().map(|leadership| (leadership.since.epoch, Some(leadership.leader)));
    let stored =
        summary.quorum_state.as_ref().filter(|state| Some((state.epoch, state.leader)) != known).map(|state| {
            format!(
                "quorum-state says epoch {}, {}",
                state.epoch,
                state.leader.map_or("no leader".into(), |leader| format!("leader {leader}"))
            )
        });
    vec![membership, leader.unwrap_or_default(), stored.unwrap_or_default()]
}

fn brokers(summary: &Summary) -> String {
    let by_state = [BrokerState::Active, BrokerState::ShuttingDown, BrokerState::Fenced]
        .map(|state| (summary.brokers(state), state.name()));
    let parts = by_state
        .iter()
        .filter(|(ids, _)| !ids.is_empty())
        .map(|(ids, state)| format!("{} {state} ({})", ids.len(), words::some_of(ids, 8)));
    Some(words::join(parts, ", ")).filter(|text| !text.is_empty()).unwrap_or("none registered".into())
}

fn trouble(summary: &Summary) -> Vec<Cell> {
    let mut lines = Vec::new();
    let partitions = troubles(&summary.partitions);
    let fenced = summary.brokers(BrokerState::Fenced);
    if summary.problem_count() > 0 {
        lines.push(Cell::toned(
            format!("{} in the files; see `kraftlog check`", count(summary.problem_count(), "error")),
            Tone::Bad,
        ));
    }
    if !partitions.is_empty() {
        let tone = if summary.partitions.under_min_isr > 0 { Tone::Bad } else { Tone::Warning };
        lines.push(Cell::toned(format!("partitions: {}", partitions.join(", ")), tone));
    }
    if !fenced.is_empty() {
        lines.push(Cell::toned(format!("fenced brokers: {}", words::some_of(&fenced, 8)), Tone::Warning));
    }
    if let Some(began) = summary.replay.open_transaction() {
        lines.push(Cell::toned(format!("a metadata transaction is open since offset {}", began.offset), Tone::Warning));
    }
    if lines.is_empty() {
        lines.push(Cell::toned("none seen", Tone::Good));
    }
    lines
}

/// Also the one row of CSV.
pub fn document(summary: &Summary) -> Row<'_> {
    let node = &summary.node;
    let image = summary.image();
    let last = summary.last;
    let counts = summary.partitions;
    let (leadership, version) = (image.quorum.leadership.as_ref(), image.metadata_version());
    let size = |kind| image.entities(kind).count();
    row! {
        "nodePath": &*node.path,
        "nodeId": node.id(),
        "clusterId": node.cluster_id(),
        "directoryId": node.directory_id(),
        "running": node.log.is_running,
        "segments": node.log.segments.len(),
        "logBytes": node.log.size(),
        "snapshotBytes": node.log.snapshot_size(),
        "snapshots": Value::list(node.log.snapshots.iter().map(|it| shared::snapshot(it.is_named.then_some(it.id)))),
        "firstOffset": summary.first.map(|first| first.offset),
        "firstTimestamp": summary.first.map(|first| first.timestamp),
        "firstTime": summary.first.map(|first| Value::Time(first.timestamp)),
        "lastOffset": summary.last_offset(),
        "lastEpoch": last.map(|last| last.epoch),
        "lastTimestamp": last.map(|last| last.timestamp),
        "lastTime": last.map(|last| Value::Time(last.timestamp)),
        "earliestStateOffset": summary.last_offset().map(|_| summary.earliest_state),
        "snapshotOffset": summary.committed_through(),
        "metadataVersion": version.map(|version| version.0),
        "metadataVersionName": version.and_then(|version| version.name()),
        "bootstrapMetadataVersion": summary.bootstrap_version.map(|version| version.0),
        "kraftVersion": image.quorum.kraft_version.unwrap_or(i16::from(summary.is_dynamic() == Some(true))),
        "features": Value::list(image.entities(Kind::Features).map(|feature| feature.fields())),
        "zkMigrationState": image.migration_state.map(|state| MIGRATION_STATE.name(state)),
        "vendor": image.vendor().map(|vendor| vendor.name()),
        "foreignRecords": image.foreign_records,
        "voters": summary.voters(),
        "leaderId": leadership.map(|leadership| leadership.leader),
        "leaderEpoch": leadership.map(|leadership| leadership.since.epoch),
        "quorumState": summary.quorum_state.as_ref().map(shared::quorum_state),
        "activeBrokers": summary.brokers(BrokerState::Active),
        "shuttingDownBrokers": summary.brokers(BrokerState::ShuttingDown),
        "fencedBrokers": summary.brokers(BrokerState::Fenced),
        "controllers": image.controllers.keys().copied().collect::<Vec<_>>(),
        "topics": image.topics.len(),
        "partitions": counts.all,
        "offline": counts.offline,
        "underMinIsr": counts.under_min_isr,
        "underReplicated": counts.under_replicated,
        "reassigning": counts.reassigning,
        "recovering": counts.recovering,
    }
    .and(Row(lesser_kinds().map(|(kind, _)| (kind.name(), size(kind).into())).collect()))
    .and(row! {
        "openTransactionOffset": summary.replay.open_transaction().map(|began| began.offset),
        "errors": summary.problem_count(),
        "rebuiltAcrossHole": !summary.replay.holes.is_empty(),
    })
}

pub fn write_gauges(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    let node = &summary.node;
    let image = summary.image();
    let last = summary.last;
    let counts = summary.partitions;
    let labels = node_labels(node.cluster_id(), node.id());
    let number = |value: usize| Some(value as f64);
    let gauges = [
        ("running", "Whether a process holds the directory's lock.", number(node.log.is_running.into())),
        (
            "errors",
            "Damaged places, and records or side files that cannot be read or applied.",
            Some(summary.problem_count() as f64),
        ),
        ("log_bytes", "Size of the segments.", Some(node.log.size() as f64)),
        ("snapshot_bytes", "Size of the snapshots.", Some(node.log.snapshot_size() as f64)),
        ("last_offset", "Offset of the last record.", summary.last_offset().map(|offset| offset.0 as f64)),
        ("last_epoch", "Epoch of the last record.", last.map(|last| last.epoch.0.into())),
        (
            "last_record_timestamp_seconds",
            "Time of the last record.",
            last.map(|last| last.timestamp.0 as f64 / 1000.0),
        ),
        (
            "snapshot_offset",
            "Last offset in the newest snapshot.",
            summary.committed_through().map(|offset| offset.0 as f64),
        ),
        ("metadata_version", "Level of metadata.version.", image.metadata_version().map(|version| version.0.into())),
        ("voters", "Voters in the quorum.", number(summary.voters().len()).filter(|count| *count > 0.0)),
        (
            "active_brokers",
            "Brokers that are unfenced and not shutting down.",
            number(summary.brokers(BrokerState::Active).len()),
        ),
        (
            "shutting_down_brokers",
            "Brokers in controlled shutdown.",
            number(summary.brokers(BrokerState::ShuttingDown).len()),
        ),
        (
            "fenced_brokers",
            "Brokers that are registered and fenced.",
            number(summary.brokers(BrokerState::Fenced).len()),
        ),
        ("topics", "Topics.", number(image.topics.len())),
        ("partitions", "Partitions.", number(counts.all)),
        ("offline_partitions", "Partitions without a leader.", number(counts.offline)),
        (
            "under_min_isr_partitions",
            "Partitions that are offline or below min.insync.replicas.",
            number(counts.under_min_isr),
        ),
        (
            "under_replicated_partitions",
            "Partitions that are offline or have a replica out of sync.",
            number(counts.under_replicated),
        ),
        ("reassigning_partitions", "Partitions that are being moved.", number(counts.reassigning)),
        (
            "recovering_partitions",
            "Partitions whose leader is recovering from an unclean election.",
            number(counts.recovering),
        ),
    ];
    gauges
        .into_iter()
        .try_for_each(|(name, help, value)| write_gauge(out, name, help, value.map(|value| (labels.clone(), value))))
}
