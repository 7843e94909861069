//! `kraftlog recover`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueHint};
use jiff::tz::TimeZone;

use super::plan::{ApplyArgs, BackupArgs, LossArgs, busy};
use super::quorum::{Install, Quorum, SetAside};
use super::topic::{Folders, Topic};
use crate::cli::args::{POINT_HELP, ViewArgs, point};
use crate::cli::{Console, Outcome};
use crate::edit::recover::{self, Cut, LogRequest, NewEndpoint};
use crate::edit::{EditError, Plan, targets_in, undo};
use crate::log::Point;
use crate::wire::Offset;

const EARLIER_EDIT_HELP: &str = "A backup's folder, or a node whose latest edit is meant";

/// Repair a log or snapshot, bring back a lost quorum or a deleted topic, or undo an edit
///
/// Stop Kafka first. Each command prints a plan, and changes nothing unless you add --apply.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog recover log node-1 --from-copy node-2
  kraftlog recover quorum copies --config controller-1.properties --into recovered --apply
  kraftlog recover undo node-1 --apply")]
pub struct Recover {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Log(Log),
    Snapshot(Snapshot),
    Quorum(Quorum),
    Install(Install),
    SetAside(SetAside),
    Topic(Topic),
    Folders(Folders),
    Endpoints(Endpoints),

    /// Restore the files from before an edit, unless Kafka has written since
    #[command(mut_arg("sources", |sources| sources.help(EARLIER_EDIT_HELP)), after_help = "\
Examples:
  kraftlog recover undo node-1 --apply
  kraftlog recover undo kraftlog-backups/20261225T054656.291000Z-produce --apply")]
    Undo(Nodes),

    /// Complete an edit that was interrupted after it had changed only some of its nodes
    #[command(mut_arg("sources", |sources| sources.help(EARLIER_EDIT_HELP)), after_help = "\
Examples:
  kraftlog recover finish node-1 --apply")]
    Finish(Nodes),
}

/// Repair a damaged log with the least loss, or remove a record that stops Kafka
///
/// It tries three things, in this order. It takes the damaged records from other copies. If the damage is at the log's
/// start and a sound snapshot covers it, it drops that start. Otherwise it cuts the log at the damage. With --from-copy
/// it also adds to a sound log what a longer copy has.
///
/// Lost records can cost messages. So if records are lost and every voter is given, it appends new ones for what the
/// messages depend on. These are each partition's latest replicas, ISR, leader and epochs, the new topics, the
/// retention settings, and the next producer id.
#[derive(Args)]
#[command(mut_arg("show_secrets", |flag| flag.hide(true)), after_help = "\
Examples:
  kraftlog recover log node-1
  kraftlog recover log node-1 --from-copy node-2 --from-copy broker-11.tar.gz --apply
  kraftlog recover log node-1 node-2 node-3 --drop 4711 --apply --accept-loss
  kraftlog recover log node-1 node-2 node-3 --cut-at 4711 --disks bundles --apply --accept-loss")]
struct Log {
    #[command(flatten)]
    nodes: Nodes,

    /// Another copy of the log to take records and snapshots from. A broker's copy works too; repeatable
    #[arg(long, value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    from_copy: Vec<PathBuf>,

    /// Remove the batch that holds this point, and all after it
    #[arg(long, value_name = "POINT", value_parser = typed_point, long_help = format!("Remove the batch that holds this point, and all after it\n\n{POINT_HELP}"))]
    cut_at: Option<(Point, String)>,

    /// Remove only the record at this offset, and keep all after it; repeatable
    #[arg(long, value_name = "OFFSET", value_delimiter = ',', conflicts_with = "cut_at")]
    drop: Vec<Offset>,

    /// The brokers' server.properties files, log directories or bundles. Their partitions show what the lost records
    /// said
    #[arg(long, value_name = "SOURCE", num_args = 1.., value_hint = ValueHint::AnyPath)]
    disks: Vec<PathBuf>,

    /// Append nothing in place of lost records. This is only for building test logs, since a real cluster can lose
    /// messages
    #[arg(long, conflicts_with = "disks")]
    bare: bool,

    /// Append although some voters were not given. This edit, or records that those voters commit, can then be lost
    #[arg(long)]
    risk_fork: bool,

    #[command(flatten)]
    view: ViewArgs,

    #[command(flatten)]
    loss: LossArgs,
}

/// Rebuild a bad or missing snapshot from the log
///
/// A snapshot is bad if it is damaged, or if it differs from the state that the log's records give.
#[derive(Args)]
#[command(mut_arg("show_secrets", |flag| flag.hide(true)), after_help = "\
Examples:
  kraftlog recover snapshot node-1 --apply
  kraftlog recover snapshot node-1 --at 4711 --apply")]
struct Snapshot {
    #[command(flatten)]
    nodes: Nodes,

    /// Also add a snapshot of this point, which must be committed
    #[arg(long, value_name = "POINT", value_parser = point)]
    at: Option<Point>,

    #[command(flatten)]
    view: ViewArgs,
}

/// Change the hosts and ports that a dynamic quorum has stored for its voters
///
/// Give the directory of every voter. A voter whose log is shorter first gets the missing records from the longest log.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog recover endpoints node-1 node-2 node-3 --voter 1@new-1:9093,2@new-2:9093,3@new-3:9093 --apply
  kraftlog recover endpoints node-1.properties node-2.properties node-3.properties --apply")]
struct Endpoints {
    #[command(flatten)]
    nodes: Nodes,

    /// A voter's new address, as ID@HOST:PORT or ID@LISTENER://HOST:PORT; repeatable [default: from the
    /// server.properties files in SOURCE]
    #[arg(long, value_name = "ID@HOST:PORT", value_delimiter = ',')]
    voter: Vec<NewEndpoint>,

    /// Write although some voters were not given. This edit, or records that those voters commit, can then be lost
    #[arg(long)]
    risk_fork: bool,
}

#[derive(Args)]
struct Nodes {
    /// The nodes' directories or server.properties files, or a folder of them
    #[arg(value_name = "SOURCE", required = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    #[command(flatten)]
    backup: BackupArgs,

    #[command(flatten)]
    apply: ApplyArgs,
}

impl Nodes {
    fn edit(
        &self,
        accepts_loss: bool,
        console: &mut Console,
        plan: impl FnOnce(&[PathBuf], Option<&Path>) -> Result<Plan, EditError>,
    ) -> Outcome {
        let plan = busy("planning", || plan(&self.sources, self.backup.dir()))?;
        self.apply.conclude(plan, accepts_loss, self.backup.dir(), console)
    }
}

fn typed_point(text: &str) -> Result<(Point, String), String> {
    let point = point(text)?;
    if point.counts_from_now() {
        return Err("that moment would move between the plan and --apply; give an offset or a fixed time".into());
    }
    Ok((point, text.trim().to_owned()))
}

impl Recover {
    pub fn run(self, console: &mut Console) -> Outcome {
        let zone = |view: ViewArgs| view.tz.unwrap_or(TimeZone::UTC);
        match self.command {
            Command::Log(Log { nodes, from_copy, cut_at, drop, disks, bare, risk_fork, view, loss }) => {
                let cut = cut_at.map(|(point, text)| Cut { point, text, zone: zone(view) });
                nodes.edit(loss.accept_loss, console, |sources, backups| {
                    recover::log(&LogRequest {
                        targets: targets_in(sources, backups)?,
                        from_copy: &from_copy,
                        disks: &disks,
                        cut,
                        drops: &drop,
                        is_bare: bare,
                        risks_fork: risk_fork,
                        backup_dir: backups,
                    })
                })
            }
            Command::Snapshot(Snapshot { nodes, at, view }) => nodes.edit(false, console, |sources, backups| {
                recover::snapshot(targets_in(sources, backups)?, at, &zone(view))
            }),
            Command::Quorum(command) => command.run(console),
            Command::Install(command) => command.run(console),
            Command::SetAside(command) => command.run(console),
            Command::Topic(command) => command.run(console),
            Command::Folders(command) => command.run(console),
            Command::Endpoints(Endpoints { nodes, voter, risk_fork }) => {
                nodes.edit(false, console, |sources, backups| {
                    recover::endpoints(targets_in(sources, backups)?, &voter, risk_fork)
                })
            }
            Command::Undo(nodes) => nodes.edit(false, console, undo::undo),
            Command::Finish(nodes) => nodes.edit(false, console, undo::finish),
        }
    }
}
