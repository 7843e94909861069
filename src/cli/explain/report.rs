//! `kraftlog report`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use crate::check::{CheckOptions, Severity, check_nodes, pair_configs};
use crate::cli::args::{RangeArgs, SOURCE_VARIABLE, ViewArgs, choose_node, find_nodes};
use crate::cli::failure::FOUND_ERRORS;
use crate::cli::progress::Progress;
use crate::cli::{Console, Failure, Outcome};
use crate::incident::Request;
use crate::render::Format;
use crate::render::html::PostMortem;
use crate::source::OpenOptions;
use crate::words;

/// Write the post-mortem as one HTML page
///
/// The page has a summary, a lane for each broker and controller, a chart of offline and under-replicated partitions,
/// the incidents with their records, and the findings of `check` on every node. It needs no network and no other file.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog report /var/lib/kafka/data --into post-mortem.html
  kraftlog report node-1.tar.gz node-2.tar.gz node-3.tar.gz --into post-mortem.html
  kraftlog report /var/lib/kafka/data --from end-6h --tz Europe/Berlin --into night.html")]
pub struct Report {
    /// Nodes' directories, segments, checkpoints or server.properties files, or folders or archives of these
    #[arg(value_name = "SOURCE", env = SOURCE_VARIABLE, default_value = ".", hide_env_values = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    /// The file to write, which must not exist
    #[arg(long, value_name = "FILE.html", value_hint = ValueHint::FilePath)]
    into: PathBuf,

    /// Which node's log tells the story [default: the most advanced copy]
    #[arg(long, value_name = "ID|PATH")]
    node: Option<String>,

    /// Also read the files named *.deleted and *.part, for a longer history
    #[arg(long)]
    include_deleted: bool,

    #[command(flatten)]
    range: RangeArgs,

    #[command(flatten)]
    view: ViewArgs,
}

impl Report {
    pub fn run(self, console: &mut Console) -> Outcome {
        // Before the work too, which can take a while.
        if self.into.symlink_metadata().is_ok() {
            return Err(unwritable(&self.into, &io::ErrorKind::AlreadyExists.into()));
        }
        let look = self.view.presentation(Format::Table, console);
        // Files that Kafka has dropped may tell the story, but are not checked.
        let mut nodes = pair_configs(find_nodes(&self.sources, OpenOptions::default(), console)?);
        let candidates = if self.include_deleted {
            crate::source::search(&self.sources, OpenOptions { include_deleted: true })?.nodes
        } else {
            nodes.clone()
        };
        let node = choose_node(candidates, self.node.as_deref(), console)?;
        nodes.retain(|other| other.cluster_id().is_none() || other.cluster_id() == node.cluster_id());
        let (from, through) = self.range.resolve(&node.log, &look.clock)?;
        let request = Request { from, through: Some(through), ..Request::default() };
        console.stop_watching();
        let progress = Progress::of_nodes("checking", &nodes);
        let findings = check_nodes(&nodes, &CheckOptions::default())?;
        drop(progress);
        console.watch(&node.log);
        let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        let report = PostMortem::of(node, nodes.len(), request, findings, &look)?;
        let page = report.page()?;
        create(&self.into, &page).map_err(|error| unwritable(&self.into, &error))?;
        console.report_replay(&report.view.replay);
        if errors > 0 {
            console.warn(format!("the page lists {} in the nodes' files", words::count(errors, "error")));
            console.raise_status(FOUND_ERRORS);
        }
        console.note(format!("wrote {} ({})", self.into.display(), words::size(page.len() as u64)));
        Ok(())
    }
}

fn create(path: &Path, page: &str) -> io::Result<()> {
    // Half a page would look like a whole one, and stand in the way of the next try.
    File::create_new(path)?.write_all(page.as_bytes()).inspect_err(|_| _ = fs::remove_file(path))
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::AlreadyExists => {
            Failure::new(format!("{} exists already", path.display()), "remove it, or give --into another name")
        }
        _ => Failure::new(
            format!("cannot write {}: {error}", path.display()),
            "give --into a file in a folder that you can write to",
        ),
    }
}
