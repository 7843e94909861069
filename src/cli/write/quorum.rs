//! `kraftlog recover quorum`, and the two commands that put its result to use.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::plan::{ApplyArgs, BackupArgs, LossArgs, busy};
use crate::cli::{Console, Outcome};
use crate::edit::recover::{self, QuorumRequest};

/// Build a new log out of whatever survives, so that one controller can lead alone
///
/// It writes a new directory, and only reads the sources. Give every copy of the log, and every broker's disks or
/// bundle. The metadata is then corrected to match the partitions that the brokers hold. If no copy of the log is left,
/// the metadata is built from the disks alone.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog recover quorum node-2 broker-11.tar.gz broker-12.tar.gz --config controller-2.properties --into recovered
  kraftlog recover quorum backup bundles/*.tar.gz --config controller-2.properties --into recovered --apply
  kraftlog recover quorum bundles/*.tar.gz --release-version 3.9 --config controller-2.properties --into recovered")]
pub struct Quorum {
    /// Copies of the log, and the brokers' disks: directories, server.properties files, archives or bundles
    #[arg(value_name = "SOURCE", required = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    /// The server.properties of the controller that is to lead
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    config: PathBuf,

    /// The new directory, which must not exist
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    into: PathBuf,

    /// The Kafka release in use, such as 3.9; needed only if no copy of the log is left
    #[arg(long, value_name = "VERSION")]
    release_version: Option<String>,

    /// A SCRAM user to add, such as 'SCRAM-SHA-256=[name=admin,password=secret]'; repeatable
    #[arg(long, value_name = "CREDENTIAL")]
    add_scram: Vec<String>,

    #[command(flatten)]
    loss: LossArgs,

    #[command(flatten)]
    apply: ApplyArgs,
}

impl Quorum {
    pub fn run(self, console: &mut Console) -> Outcome {
        let request = QuorumRequest {
            sources: &self.sources,
            config: &self.config,
            into: &self.into,
            release_version: self.release_version.as_deref(),
            scram: &self.add_scram,
        };
        let plan = busy("planning", || recover::quorum(request))?;
        self.apply.conclude(plan, self.loss.accept_loss, None, console)
    }
}

/// Put the log that `recover quorum` made into the leader's metadata directory
///
/// That directory may be missing, empty or a mount point, and it may hold topic data. Its old log stays in it, under a
/// name that Kafka ignores.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog recover install recovered /var/lib/kafka --apply")]
pub struct Install {
    /// The directory that `recover quorum` wrote, or an archive of it
    #[arg(value_name = "NEW", value_hint = ValueHint::AnyPath)]
    new: PathBuf,

    /// The node's metadata.log.dir, or else the first of its log.dirs
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    directory: PathBuf,

    #[command(flatten)]
    loss: LossArgs,

    #[command(flatten)]
    backup: BackupArgs,

    #[command(flatten)]
    apply: ApplyArgs,
}

impl Install {
    pub fn run(self, console: &mut Console) -> Outcome {
        let plan = busy("planning", || recover::install(&self.new, &self.directory, self.backup.dir()))?;
        self.apply.conclude(plan, self.loss.accept_loss, self.backup.dir(), console)
    }
}

/// Move a node's own copy of the log aside, so that it fetches the whole log from the leader
///
/// After a recovery, run this on every node except the leader. The old log stays in the node's directory, under a name
/// that Kafka ignores. Topic data is not touched.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog recover set-aside /var/lib/kafka --apply
  kraftlog recover set-aside server.properties --apply")]
pub struct SetAside {
    /// The nodes' directories or server.properties files
    #[arg(value_name = "SOURCE", required = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    #[command(flatten)]
    loss: LossArgs,

    #[command(flatten)]
    backup: BackupArgs,

    #[command(flatten)]
    apply: ApplyArgs,
}

impl SetAside {
    pub fn run(self, console: &mut Console) -> Outcome {
        let plan = busy("planning", || recover::set_aside(&self.sources, self.backup.dir()))?;
        self.apply.conclude(plan, self.loss.accept_loss, self.backup.dir(), console)
    }
}
