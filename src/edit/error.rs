//! Why an edit is refused, or could not be made.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::advice::{Advice, CommandLine};
use crate::files::ReadError;
use crate::log::PointError;
use crate::state::Image;
use crate::sys::WriteError;

pub type Result<T = ()> = std::result::Result<T, EditError>;

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    /// The edit would be unsafe, or what it needs is not there.
    #[error("{reason}")]
    Refused { reason: String, hint: String },

    #[error(transparent)]
    Write(#[from] WriteError),
    /// A failure after the first node had changed.
    #[error("{cause}; the edit was interrupted, and each node is either old or new")]
    Interrupted { cause: Box<EditError>, backup: PathBuf },
    #[error(transparent)]
    Storage(#[from] ReadError),
    #[error(transparent)]
    Point(#[from] PointError),
}

impl EditError {
    pub fn refused(reason: impl ToString, hint: impl ToString) -> Self {
        Self::Refused { reason: reason.to_string(), hint: hint.to_string() }
    }
}

pub fn refuse<T>(reason: impl ToString, hint: impl ToString) -> Result<T> {
    Err(EditError::refused(reason, hint))
}

/// Refuses to write a vendor's state from our image, which lacks its records and the fields that it adds to Kafka's.
pub fn require_apache(image: &Image, action: &str) -> Result {
    let Some(vendor) = image.vendor() else { return Ok(()) };
    refuse(
        format!("this is a log of {vendor}, and to {action} would lose what only {vendor} can read"),
        "copy the node's files as they are, or take them from another node with `kraftlog recover log DIR --from-copy OTHER`",
    )
}

impl Advice for EditError {
    fn hint(&self) -> String {
        match self {
            Self::Refused { hint, .. } => hint.clone(),
            Self::Write(error) => match error.source.kind() {
                ErrorKind::ResourceBusy => "this run changed nothing; wait for the other one to end",
                ErrorKind::AlreadyExists => "this run changed nothing; run it again to see what is there now",
                ErrorKind::PermissionDenied => {
                    "no node was changed; run as the user that Kafka runs as, or as root, and give a destination or \
                     --backup-dir that this user can write"
                }
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                    "no node was changed; make room on that disk and run the command again"
                }
                _ => "no node was changed; check the path and the disk, and run the command again",
            }
            .into(),
            Self::Interrupted { backup, .. } => finish_or_undo(backup),
            Self::Storage(error) => error.hint(),
            Self::Point(error) => error.hint(),
        }
    }
}

pub fn finish_or_undo(backup: &Path) -> String {
    let run = |command| CommandLine::kraftlog(command).path(backup).fixed("--apply");
    format!("before Kafka starts, run `{}` or `{}`", run("recover finish"), run("recover undo"))
}
