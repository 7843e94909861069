//! The stand-in for kafka-storage.

mod arguments;
mod config_flag;
mod format;
mod installation;
mod lookup;

use std::io::Write;

use clap::Subcommand;

pub use self::arguments::translate;
use self::config_flag::ConfigFlag;
use super::failure::FOUND_ERRORS;
use super::{Console, Failure, Outcome};
use crate::config::NodeConfig;
use crate::edit::format::{Survey, random};
use crate::release::NEWEST;
use crate::words;

#[derive(Subcommand)]
pub enum Command {
    /// Format a node's directories; stands in for kafka-storage.sh
    ///
    /// It keeps the flags, standard output and exit codes of Kafka 4.4's tool, but never prints SCRAM keys. Commands
    /// and flags can be abbreviated, and @FILE stands for the arguments in FILE, one a line.
    #[command(
        subcommand,
        infer_subcommands = true,
        infer_long_args = true,
        args_override_self = true,
        after_help = "\
Examples:
  kraftlog storage format --config server.properties --cluster-id \"$(kraftlog storage random-uuid)\" --standalone
  kraftlog storage info --config server.properties

Exit status: 0 fine, 1 a refusal or a problem."
    )]
    Storage(Storage),
}

#[derive(Subcommand)]
pub enum Storage {
    /// Say whether a node's log directories are formatted, and for which cluster
    #[command(after_help = "Examples:\n  kraftlog storage info --config server.properties")]
    Info(ConfigFlag),

    /// Format a node's log directories; formatted ones are never overwritten
    #[command(after_help = "\
Examples:
  kraftlog storage format -c server.properties -t \"$CLUSTER_ID\" --standalone
  kraftlog storage format -c broker.properties -t \"$CLUSTER_ID\" --release-version 3.9 --ignore-formatted")]
    Format(format::Format),

    /// Show the feature levels that go with a metadata.version
    #[command(after_help = "Examples:\n  kraftlog storage version-mapping --release-version 4.1")]
    VersionMapping {
        /// A release such as 3.9, or a level such as 3.7-IV2 [default: as for format]
        #[arg(short, long, value_name = "VERSION")]
        release_version: Option<String>,
    },

    /// Show what a feature's level depends on
    #[command(
        after_help = "Examples:\n  kraftlog storage feature-dependencies --feature eligible.leader.replicas.version=1"
    )]
    FeatureDependencies {
        /// The level to look up; can be repeated
        #[arg(short, long, value_name = "FEATURE=LEVEL", required = true)]
        feature: Vec<String>,
    },

    /// Print a random id for a cluster or a directory
    #[command(after_help = "Examples:\n  CLUSTER_ID=$(kraftlog storage random-uuid)")]
    RandomUuid,
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        let Self::Storage(command) = self;
        let outcome = match command {
            Storage::Info(file) => info(&file, console),
            Storage::Format(format) => format.run(console),
            Storage::VersionMapping { release_version } => lookup::version_mapping(release_version.as_deref(), console),
            Storage::FeatureDependencies { feature } => lookup::feature_dependencies(&feature, console),
            Storage::RandomUuid => random_uuid(console),
        };
        outcome.map_err(|failure| failure.with_status(FOUND_ERRORS))
    }
}

fn random_uuid(console: &mut Console) -> Outcome {
    let id = random::uuid().map_err(|error| Failure::new(error, "check that /dev/urandom is available"))?;
    Ok(writeln!(console, "{id}")?)
}

fn info(file: &ConfigFlag, console: &mut Console) -> Outcome {
    let release = installation::release(true, console)?.unwrap_or(NEWEST);
    let survey = Survey::of(&NodeConfig::of(&file.read(console)?, release)?);
    let section = |one: &str, several: &str, lines: &[String]| match lines.len() {
        0 => String::new(),
        count => format!("Found {}:\n  {}\n\n", if count == 1 { one } else { several }, lines.join("\n  ")),
    };
    let mut text = section("log directory", "log directories", &survey.directories);
    if let Some(settings) = survey.metadata() {
        let settings = settings.iter().map(|(key, value)| format!("{key}={value}"));
        text += &format!("Found metadata: {{{}}}\n\n", words::join(settings, ", "));
    }
    text += &section("problem", "problems", &survey.problems);
    if !survey.problems.is_empty() {
        console.raise_status(FOUND_ERRORS);
    }
    Ok(console.write_verbatim(text.as_bytes())?)
}
