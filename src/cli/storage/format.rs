//! `storage format`.

use std::io::Write;

use clap::Args;

use super::config_flag::ConfigFlag;
use super::installation;
use crate::cli::{Console, Outcome};
use crate::config::NodeConfig;
use crate::edit::format::features::version_name;
use crate::edit::format::{Plan, Quorum, Request, names_level};
use crate::release::{NEWEST, Release};

#[derive(Args)]
pub struct Format {
    #[command(flatten)]
    file: ConfigFlag,

    /// The cluster's id: any string, the same on every node
    #[arg(short = 't', long, value_name = "ID", allow_hyphen_values = true)]
    cluster_id: String,

    /// A user who can log in from the start, as 'SCRAM-SHA-256=[name=alice,password=secret]'; can be repeated
    #[arg(short = 'S', long, value_name = "CREDENTIAL")]
    add_scram: Vec<String>,

    /// Skip directories that are already formatted, in place of refusing
    #[arg(short = 'g', long)]
    ignore_formatted: bool,

    /// The oldest release that will run the cluster, such as 3.9, or a level such as 3.7-IV2
    /// [default: that of the Kafka installation whose bin holds this program, or else the newest]
    #[arg(short, long, value_name = "VERSION")]
    release_version: Option<String>,

    /// A feature's level, in place of the release's default; can be repeated
    #[arg(short, long, value_name = "FEATURE=LEVEL")]
    feature: Vec<String>,

    /// Start a dynamic quorum with this controller as its only voter
    #[arg(short, long, group = "voters")]
    standalone: bool,

    /// Prepare a node that joins a dynamic quorum
    #[arg(short = 'N', long, group = "voters")]
    no_initial_controllers: bool,

    /// Start a dynamic quorum with these voters; give every one of them the same list
    #[arg(short = 'I', long, value_name = "ID@HOST:PORT:DIRECTORY_ID,...", group = "voters")]
    initial_controllers: Option<String>,
}

impl Format {
    pub fn run(self, console: &mut Console) -> Outcome {
        let file = self.file.read(console)?;
        let has_choice = self.release_version.is_some() || names_level(&self.feature);
        let installed = installation::release(has_choice, console)?;
        let config = NodeConfig::of(&file, installed.unwrap_or(NEWEST))?;
        let plan = Plan::new(&config, self.request(installed))?;
        plan.check_values(&file)?.iter().for_each(|warning| console.warn(warning));
        // Nothing is flushed before the end, so a reader that goes away cannot stop the work half way.
        let mut report = String::new();
        let outcome = carry_out(&plan, &mut report);
        let printed = console.write_verbatim(report.as_bytes()).and_then(|()| console.flush());
        plan.unreadable.iter().for_each(|(_, error)| console.warn(error));
        outcome?;
        if !plan.targets.is_empty() {
            plan.warnings().iter().for_each(|warning| console.warn(warning));
            if installed.is_none() {
                self.name_releases(&plan.releases, console);
            }
        }
        Ok(printed?)
    }

    fn request(&self, installed: Option<Release>) -> Request<'_> {
        Request {
            installed,
            cluster_id: &self.cluster_id,
            release_version: self.release_version.as_deref(),
            features: &self.feature,
            scram: &self.add_scram,
            ignores_formatted: self.ignore_formatted,
            quorum: match &self.initial_controllers {
                Some(voters) => Quorum::InitialControllers(voters),
                None if self.standalone => Quorum::Standalone,
                None if self.no_initial_controllers => Quorum::NoInitialControllers,
                None => Quorum::Unstated,
            },
        }
    }

    /// Kafka's own tool has the default of the release that it ships with, so its users never had to choose.
    fn name_releases(&self, releases: &[Release], console: &mut Console) {
        match releases.first() {
            Some(oldest) if self.release_version.is_none() => {
                console.note(format!("this needs Kafka {oldest} or later; --release-version formats for an older one"));
            }
            Some(oldest) => console.note(format!("this needs Kafka {oldest} or later")),
            None => console.warn("this metadata.version is unstable, so a later release may not start on it"),
        }
    }
}

/// The sentences are Kafka's, since scripts match them.
fn carry_out(plan: &Plan<'_>, report: &mut String) -> Outcome {
    for (directory, _) in &plan.unreadable {
        *report += &format!("I/O error trying to read log directory {directory}. Ignoring...\n");
    }
    plan.check_usable()?;
    if plan.targets.is_empty() {
        *report += "All of the log directories are already formatted.\n";
        return Ok(());
    }
    *report += &format!("Bootstrap metadata: {}\n", plan.bootstrap);
    let version = version_name(plan.bootstrap.levels.metadata_version);
    for target in &plan.targets {
        *report += &format!("Formatting {} {} with metadata.version {version}.\n", target.description, target.path);
        plan.write(target)?;
    }
    Ok(())
}
