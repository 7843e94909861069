//! A quorum in Kafka's two layouts, as rows, and as gauges.

use std::io::{self, Write};

use crate::live::quorum::{Quorum, Replica};
use crate::render::prometheus::{Labels, write_gauge};
use crate::render::text::escape;
use crate::row::{Row, Value, row};
use crate::wire::{Timestamp, Uuid};
use crate::words;

pub fn write_status(out: &mut dyn Write, quorum: &Quorum) -> io::Result<()> {
    let slowest = quorum.furthest_behind();
    let list = |replicas: &[Replica]| format!("[{}]", words::join(replicas.iter().map(|it| node(quorum, it)), ", "));
    let lines = [
        ("ClusterId:", quorum.cluster_id.clone().unwrap_or_default()),
        ("LeaderId:", quorum.leader.id.to_string()),
        ("LeaderEpoch:", quorum.leader_epoch.to_string()),
        ("HighWatermark:", quorum.high_watermark.to_string()),
        ("MaxFollowerLag:", quorum.lag(slowest).to_string()),
        ("MaxFollowerLagTimeMs:", quorum.lag_time_ms(slowest).unwrap_or(-1).to_string()),
        ("CurrentVoters:", list(&quorum.voters)),
        ("CurrentObservers:", list(&quorum.observers)),
    ];
    lines.iter().try_for_each(|(label, value)| writeln!(out, "{label:24}{}", escape(value)))
}

fn node(quorum: &Quorum, replica: &Replica) -> String {
    let mut text = format!("{{\"id\": {}", replica.id);
    if replica.directory_id != Uuid::ZERO {
        text += &format!(", \"directoryId\": \"{}\"", replica.directory_id);
    }
    if let endpoints @ [_, ..] = quorum.endpoints(replica) {
        text += &format!(", \"endpoints\": [\"{}\"]", words::join(endpoints, "\", \""));
    }
    text + "}"
}

/// With `now`, times are given as distances from it.
pub fn write_replication(out: &mut dyn Write, quorum: &Quorum, now: Option<Timestamp>) -> io::Result<()> {
    let time = |timestamp: Option<Timestamp>| match (timestamp, now) {
        // Kafka's tool fails if the leader's clock is ahead of ours.
        (Some(timestamp), Some(now)) => format!("{} ms ago", (now - timestamp).max(0)),
        _ => timestamp.map_or(-1, i64::from).to_string(),
    };
    let header =
        ["NodeId", "DirectoryId", "LogEndOffset", "Lag", "LastFetchTimestamp", "LastCaughtUpTimestamp", "Status"];
    let mut rows = vec![header.map(String::from)];
    rows.extend(quorum.replicas().map(|replica| {
        [
            replica.id.to_string(),
            replica.directory_id.to_string(),
            replica.log_end_offset.to_string(),
            quorum.lag(replica).to_string(),
            time(replica.last_fetch),
            time(replica.last_caught_up),
            replica.status.name().into(),
        ]
    }));
    let widths = (0..header.len()).map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let widths: Vec<usize> = widths.collect();
    for row in &rows {
        row.iter().zip(&widths).try_for_each(|(cell, width)| write!(out, "{cell:width$}\t"))?;
        writeln!(out)?;
    }
    Ok(())
}

pub fn status_document(quorum: &Quorum) -> Row<'_> {
    let slowest = quorum.furthest_behind();
    row! {
        "clusterId": quorum.cluster_id.as_ref(),
        "leaderId": quorum.leader.id,
        "leaderEpoch": quorum.leader_epoch,
        "highWatermark": quorum.high_watermark,
        "maxFollowerLag": quorum.lag(slowest),
        "maxFollowerLagTimeMs": quorum.lag_time_ms(slowest),
        "currentVoters": Value::list(quorum.voters.iter().map(|voter| replica_row(quorum, voter))),
        "currentObservers": Value::list(quorum.observers.iter().map(|observer| replica_row(quorum, observer))),
    }
}

pub fn replica_row(quorum: &Quorum, replica: &Replica) -> Row<'static> {
    row! {
        "nodeId": replica.id,
        "directoryId": Some(replica.directory_id).filter(|id| *id != Uuid::ZERO),
        "status": replica.status.name(),
        "logEndOffset": replica.log_end_offset,
        "lag": quorum.lag(replica),
        "lagTimeMs": quorum.lag_time_ms(replica),
        "lastFetchTimestamp": replica.last_fetch,
        "lastFetchTime": replica.last_fetch.map(Value::Time),
        "lastCaughtUpTimestamp": replica.last_caught_up,
        "lastCaughtUpTime": replica.last_caught_up.map(Value::Time),
        "endpoints": Value::list(quorum.endpoints(replica).iter().map(|at| {
            row! { "name": at.listener.clone(), "host": at.address.host.clone(), "port": at.address.port }
        })),
    }
}

pub fn write_gauges(out: &mut dyn Write, quorum: &Quorum) -> io::Result<()> {
    let cluster: Labels = quorum.cluster_id.iter().map(|id| ("cluster_id", id.clone())).collect();
    for (name, help, value) in [
        ("quorum_leader_id", "Node id of the leader.", quorum.leader.id.into()),
        ("quorum_leader_epoch", "Epoch of the leader.", quorum.leader_epoch.into()),
        ("quorum_high_watermark", "Offset after the last committed record.", quorum.high_watermark.into()),
        ("quorum_voters", "Voters, with the leader.", quorum.voters.len() as i64),
        ("quorum_observers", "Observers that have fetched lately.", quorum.observers.len() as i64),
        ("quorum_max_follower_lag", "Records that the slowest voter lacks.", quorum.lag(quorum.furthest_behind())),
    ] {
        write_gauge(out, name, help, [(cluster.clone(), value)])?;
    }
    // The directory tells a replaced disk from the voter of the same id.
    let labels = |replica: &Replica| {
        let (id, directory, status) = (replica.id.to_string(), replica.directory_id.to_string(), replica.status.name());
        [&cluster[..], &[("node_id", id), ("directory_id", directory), ("status", status.to_lowercase())]].concat()
    };
    let mut each = |name, help, value: &dyn Fn(&Replica) -> Option<f64>| {
        write_gauge(out, name, help, quorum.replicas().filter_map(|replica| Some((labels(replica), value(replica)?))))
    };
    let seconds = |milliseconds: i64| milliseconds as f64 / 1000.0;
    each("quorum_replica_log_end_offset", "Offset after its last record, or -1.", &|it| {
        Some(it.log_end_offset.0 as f64)
    })?;
    each("quorum_replica_lag", "Records that it lacks.", &|it| Some(quorum.lag(it) as f64))?;
    each("quorum_replica_lag_seconds", "Time since it was last caught up, if it ever was.", &|it| {
        quorum.lag_time_ms(it).map(seconds)
    })?;
    each("quorum_replica_last_fetch_timestamp_seconds", "Time of its last fetch.", &|it| {
        it.last_fetch.map(i64::from).map(seconds)
    })
}
