//! `kraftlog recover topic` and `kraftlog recover folders`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::plan::{ApplyArgs, BackupArgs, busy};
use crate::cli::{Console, Outcome};
use crate::edit::recover::{self, TopicRequest};
use crate::wire::Uuid;

/// Undo a topic's deletion, with its id, settings, messages and the groups' offsets
///
/// Stop the brokers at once! They delete the topic's folders after file.delete.delay.ms, which is one minute by
/// default. Then stop the controllers. This command puts the folders back on each broker whose own directories you
/// give. On the other brokers, run `recover folders` afterwards.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog recover topic orders node-1 node-2 node-3 broker-11.tar.gz broker-12.tar.gz
  kraftlog recover topic orders server.properties --offsets-file orders.csv --apply")]
pub struct Topic {
    /// The deleted topic
    #[arg(value_name = "NAME")]
    name: String,

    /// Every voter's directory, and every broker's directories, server.properties or bundle
    #[arg(value_name = "SOURCE", required = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    /// Which topic of that name is meant [default: the one deleted last]
    #[arg(long, value_name = "ID", value_parser = topic_id, allow_hyphen_values = true)]
    topic_id: Option<Uuid>,

    /// Where to write the groups' offsets, for kafka-consumer-groups --from-file [default: NAME-offsets.csv, beside the
    /// backups]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    offsets_file: Option<PathBuf>,

    /// Write although some voters were not given. This edit, or records that those voters commit, can then be lost
    #[arg(long)]
    risk_fork: bool,

    #[command(flatten)]
    backup: BackupArgs,

    #[command(flatten)]
    apply: ApplyArgs,
}

fn topic_id(text: &str) -> Result<Uuid, &'static str> {
    Uuid::parse(text.trim()).ok_or("a topic id has 22 characters, as `kraftlog replicas` shows it")
}

impl Topic {
    pub fn run(self, console: &mut Console) -> Outcome {
        let request = TopicRequest {
            name: &self.name,
            id: self.topic_id,
            sources: &self.sources,
            offsets_file: self.offsets_file.as_deref(),
            backup_dir: self.backup.dir(),
            risks_fork: self.risk_fork,
        };
        let plan = busy("planning", || recover::topic(request))?;
        self.apply.conclude(plan, false, self.backup.dir(), console)
    }
}

/// Put back the -stray and -delete folders of a stopped broker
///
/// A folder gets its old name back if the metadata says that it belongs on this broker. Indexes that would make Kafka
/// delete its messages are left out. A leader-epoch-checkpoint that no longer matches its folder is written again. No
/// message is deleted.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog recover folders server.properties --metadata recovered
  kraftlog recover folders /data/a /data/b --metadata controller-1.tar.gz --apply")]
pub struct Folders {
    /// The broker's server.properties, or all its log directories
    #[arg(value_name = "SOURCE", required = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    /// The metadata that the broker will start on: a controller's directory, archive or bundle
    #[arg(long, value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    metadata: PathBuf,

    #[command(flatten)]
    backup: BackupArgs,

    #[command(flatten)]
    apply: ApplyArgs,
}

impl Folders {
    pub fn run(self, console: &mut Console) -> Outcome {
        let plan = busy("planning", || recover::folders(&self.sources, &self.metadata, self.backup.dir()))?;
        self.apply.conclude(plan, false, self.backup.dir(), console)
    }
}
