//! The stand-in for kafka-metadata-quorum.

use std::io::Write;

use clap::builder::TypedValueParser;
use clap::{Args, Subcommand};

use super::connection::{Bootstrap, bootstrap};
use super::describe::Describe;
use crate::advice::CommandLine;
use crate::cli::connection::{CONNECTION, ConnectionArgs};
use crate::cli::failure::FOUND_ERRORS;
use crate::cli::{Console, Failure, Outcome};
use crate::live::membership::{self, Candidate};
use crate::live::{Client, ClientFile, Role};
use crate::render::text::escape;
use crate::wire::{NodeId, Uuid};
use crate::words;

/// Describe or change a running quorum; stands in for kafka-metadata-quorum.sh
///
/// It keeps the flags, standard output and exit codes of Kafka 4.4's tool. Commands and flags can be abbreviated.
#[derive(Args)]
#[command(
    infer_subcommands = true,
    infer_long_args = true,
    args_override_self = true,
    after_help = "\
Examples:
  kraftlog metadata-quorum --bootstrap-controller c1:9093 describe --status
  kraftlog metadata-quorum --bootstrap-server b1:9092 --command-config client.properties \\
      describe --replication

Exit status: 0 fine, 1 a failure."
)]
pub struct MetadataQuorum {
    /// Brokers to ask, separated by commas
    #[arg(long, global = true, help_heading = CONNECTION, value_name = "HOST:PORT", value_parser = bootstrap)]
    bootstrap_server: Option<Bootstrap>,

    /// Controllers to ask, separated by commas
    #[arg(long, global = true, help_heading = CONNECTION, value_name = "HOST:PORT", value_parser = bootstrap)]
    bootstrap_controller: Option<Bootstrap>,

    #[command(flatten)]
    connection: ConnectionArgs,

    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    Describe(Describe),

    /// Make a running controller a voter; --command-config is its own server.properties
    #[command(after_help = "\
Examples:
  kraftlog metadata-quorum --bootstrap-controller c1:9093 --command-config server.properties \\
      add-controller")]
    AddController {
        /// Print what would be done, and do nothing
        #[arg(long)]
        dry_run: bool,
    },

    RemoveController(RemoveController),
}

/// Take a controller out of the voters
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog metadata-quorum --bootstrap-controller c1:9093 \\
      remove-controller -i 3 -d 5L6g3nShT2eMCtK1mX86sw")]
struct RemoveController {
    /// The controller's node id
    #[arg(short = 'i', long, value_name = "ID", value_parser = clap::value_parser!(i32).range(0..).map(NodeId))]
    controller_id: NodeId,

    /// Its directory id, as `describe` shows it
    #[arg(short = 'd', long, value_name = "UUID", value_parser = directory_id, allow_hyphen_values = true)]
    controller_directory_id: Uuid,

    /// Print what would be done, and do nothing
    #[arg(long)]
    dry_run: bool,

    /// Then drop its registration from the metadata too (Kafka 4.4 and later)
    #[arg(long)]
    unregister: bool,
}

fn directory_id(text: &str) -> Result<Uuid, &'static str> {
    Uuid::parse(text).ok_or("give the 22 characters that `describe --replication` shows")
}

impl MetadataQuorum {
    pub fn run(self, console: &mut Console) -> Outcome {
        // A check must be able to tell lag from a failure to ask, and no script for Kafka's tool has these flags.
        let is_check = matches!(&self.action, Action::Describe(describe) if describe.has_limits());
        self.perform(console).map_err(|failure| if is_check { failure } else { failure.with_status(FOUND_ERRORS) })
    }

    fn perform(self, console: &mut Console) -> Outcome {
        let (Bootstrap(addresses), role) = match (self.bootstrap_server, self.bootstrap_controller) {
            (Some(brokers), None) => (brokers, Role::Broker),
            (None, Some(controllers)) => (controllers, Role::Controller),
            _ => {
                let message = "exactly one of --bootstrap-server and --bootstrap-controller is needed";
                return Err(Failure::new(message, "for example, --bootstrap-controller localhost:9093"));
            }
        };
        let (file, settings) = self.connection.read()?;
        let mut client = Client::new(addresses, role, settings);
        match self.action {
            Action::Describe(describe) => describe.run(&mut client, console),
            Action::AddController { .. } if self.connection.command_config.is_none() => Err(Failure::new(
                "add-controller needs the configuration of the controller that is to be added",
                "give --command-config that controller's server.properties",
            )),
            Action::AddController { dry_run } => add(&file, dry_run, &mut client, console),
            Action::RemoveController(remove) => remove.run(&mut client, console),
        }
    }
}

fn add(file: &ClientFile, dry_run: bool, client: &mut Client, console: &mut Console) -> Outcome {
    let candidate = Candidate::read(file)?;
    if !dry_run {
        candidate.add(client)?;
    }
    let (id, directory_id, endpoints) = (candidate.id, candidate.directory_id, words::join(&candidate.endpoints, ", "));
    let verb = if dry_run { "DRY RUN of adding" } else { "Added" };
    Ok(writeln!(
        console,
        "{verb} controller {id} with directory id {directory_id} and endpoints: {}",
        escape(&endpoints)
    )?)
}

impl RemoveController {
    fn run(self, client: &mut Client, console: &mut Console) -> Outcome {
        let Self { controller_id: id, controller_directory_id: directory_id, dry_run, unregister } = self;
        if !dry_run {
            membership::remove(client, id, directory_id)?;
        }
        let verb = if dry_run { "DRY RUN of removing" } else { "Removed" };
        writeln!(console, "{verb} KRaft controller {id} with directory id {directory_id}")?;
        if unregister {
            if !dry_run {
                membership::unregister(client, id).map_err(|error| {
                    let unregister = CommandLine::new("kafka-cluster.sh unregister-controller").option("--id", id);
                    let hint = format!("run `{unregister}`");
                    Failure::new(format!("controller {id} was removed, but is still registered: {error}"), hint)
                })?;
            }
            let verb = if dry_run { "DRY RUN of unregistering" } else { "Unregistered" };
            writeln!(console, "{verb} KRaft controller {id}")?;
        }
        Ok(())
    }
}
