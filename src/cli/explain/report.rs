//! `kraftlog report`.

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::cluster::ClusterArgs;
use crate::check::{CheckOptions, Checkup, Severity};
use crate::cli::args::{RangeArgs, ViewArgs};
use crate::cli::failure::FOUND_ERRORS;
use crate::cli::progress::Progress;
use crate::cli::{Console, Failure, Outcome};
use crate::incident::Request;
use crate::render::post_mortem::{PostMortem, Story};
use crate::render::{Format, html, markdown};
use crate::sys::{Ownership, durable};
use crate::{parallel, words};

/// Write the post-mortem, as text for a ticket or as one HTML page
///
/// Both forms start with the answer: what was unavailable, why, whether messages were lost, what is still wrong, and
/// what would prevent it. Then come the evidence, and what `check` finds on every node.
///
/// The HTML page also has a chart, a line for each broker and controller, and every incident with its records. It needs
/// no network and no other file.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog report /var/lib/kafka/data --into post-mortem.md
  kraftlog report node-1.tar.gz node-2.tar.gz node-3.tar.gz --into post-mortem.html
  kraftlog report /var/lib/kafka/data --from end-6h --tz Europe/Berlin --into night.html")]
pub struct Report {
    #[command(flatten)]
    sources: ClusterArgs,

    /// The file to write, which must not exist. If its name ends in .md you get Markdown, and otherwise HTML
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    into: PathBuf,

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
        durable::parent(&self.into).metadata().map_err(|error| unwritable(&self.into, &error))?;
        let look = self.view.presentation(Format::Table, console);
        let (node, cluster) = self.sources.open(console)?;
        let (from, through) = self.range.resolve(&node.log, &look.clock)?;
        let is_markdown = self.into.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"));
        let request = Request { from, through: Some(through), indexes_topics: !is_markdown, ..Request::default() };
        let story_log = node.log.with_own_progress();
        let check = || {
            console.stop_watching();
            let progress = Progress::of_nodes("checking", &cluster.nodes);
            let checkup = Checkup::of(&cluster.nodes, &CheckOptions::default());
            drop(progress);
            console.watch(&story_log);
            checkup
        };
        let (checkup, story) = parallel::both(check, || Story::of(&story_log, request.clone()));
        let mut report = PostMortem::new(node, story?, checkup?, &cluster.sources, &look);
        let errors = report.checkup.count(Severity::Error);
        cluster.consult_disks(&mut report.view.timeline, &report.view.replay, console)?;
        let page = if is_markdown { markdown::document(&report) } else { html::page(&report)? };
        durable::publish(&self.into, page.as_bytes(), Ownership::USUAL)
            .map_err(|error| unwritable(&self.into, &error.source))?;
        console.mark_written();
        console.report_replay(&report.view.replay);
        if errors > 0 {
            console.warn(format!("the report lists {} in the nodes' files", words::count(errors, "error")));
            console.raise_status(FOUND_ERRORS);
        }
        console.note(format!("wrote {} ({})", self.into.display(), words::size(page.len() as u64)));
        Ok(())
    }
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
