//! How deep the folders are read, and how what is wrong with them is reported.

use std::path::Path;

use clap::Args;

use crate::cli::Console;
use crate::disk::{Depth, FolderProblem};
use crate::words;

#[derive(Args)]
pub struct DepthArgs {
    /// Read every batch, to find damage in the middle of long logs. This takes as long as reading the whole disks
    #[arg(long)]
    verify: bool,
}

impl DepthArgs {
    pub fn depth(&self) -> Depth {
        if self.verify { Depth::Whole } else { Depth::Ends }
    }
}

/// Names the folders that have problems. Damage is an error, and makes the command exit 1.
pub fn report<'a>(problems: impl Iterator<Item = (&'a Path, &'a FolderProblem)>, console: &mut Console) {
    const ERRORS_NAMED: usize = 100;
    const WARNINGS_NAMED: usize = 10;
    const ALL_ARE_LISTED: &str = "`kraftlog replicas SOURCE -o json` lists them all";
    let (errors, warnings): (Vec<_>, Vec<_>) = problems.partition(|(_, problem)| problem.is_error());
    for (path, problem) in warnings.iter().take(WARNINGS_NAMED) {
        console.warn(format!("{}: {problem}", path.display()));
    }
    if warnings.len() > WARNINGS_NAMED {
        console.warn(format!("there are {} like these; {ALL_ARE_LISTED}", words::count(warnings.len(), "problem")));
    }
    for (path, problem) in errors.iter().take(ERRORS_NAMED) {
        console.error(format!("{}: {problem}", path.display()));
    }
    if errors.len() > ERRORS_NAMED {
        console.error(format!("there are {} like these; {ALL_ARE_LISTED}", words::count(errors.len(), "problem")));
    }
    if errors.iter().any(|(_, problem)| matches!(problem, FolderProblem::Unreadable { .. })) {
        console.hint(
            "a folder that was not read may be the best replica; run as the user that Kafka runs as, or check the disk",
        );
    }
    if errors.iter().any(|(_, problem)| matches!(problem, FolderProblem::Damaged { .. })) {
        console.hint("copy a damaged folder before Kafka starts on it");
    }
}
