//! Where typed lines are kept between runs.

use std::path::{Path, PathBuf};

use crate::log::names;
use crate::source::Node;

pub const VARIABLE: &str = "KRAFTLOG_HISTORY";

/// `None` if the variable is set and empty, or there is no home.
pub fn file() -> Option<PathBuf> {
    let absolute = |variable| std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    match std::env::var_os(VARIABLE) {
        Some(chosen) => std::path::absolute(chosen).ok(),
        None => {
            let state = absolute("XDG_STATE_HOME").or_else(|| Some(absolute("HOME")?.join(".local/state")))?;
            Some(state.join("kraftlog/shell_history"))
        }
    }
}

/// Whether writing `file` would write into a source, or into any node's directory.
///
/// The home of Kafka's user is often a log directory, and one stray folder there stops the node from starting.
pub fn would_disturb(file: &Path, sources: &[PathBuf], node: &Node) -> bool {
    let Some(existing) = file.ancestors().find_map(|ancestor| ancestor.canonicalize().ok()) else { return true };
    let given = sources.iter().chain([&node.path]).chain(node.disks.iter().map(|disk| &disk.folder.path));
    given.filter_map(|path| path.canonicalize().ok()).any(|path| existing.starts_with(path))
        || existing
            .ancestors()
            .any(|folder| folder.ends_with(names::METADATA_PARTITION) || folder.join(names::META_PROPERTIES).exists())
}
