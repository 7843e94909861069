//! What comes of a dump: its text, what it found wrong, and why it stopped.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use crate::advice::Advice;
use crate::files::ReadError;

/// Takes whole UTF-8 characters.
pub type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

/// What is wrong with a file but does not stop its dump.
#[derive(Debug, Default)]
pub struct Findings {
    /// Why nothing was printed.
    pub skipped: Option<String>,
    /// An offset, and the one that follows it in place of the next.
    pub gaps: BTreeMap<i64, i64>,
    /// An offset in the index, and the last one of the batch that it points to.
    pub index_mismatches: BTreeMap<i64, i64>,
    /// A timestamp in the time index, and the log's.
    pub timestamp_mismatches: Vec<(i64, i64)>,
    /// A timestamp in the time index, and the one before it.
    pub timestamps_out_of_order: Vec<(i64, i64)>,
    /// An offset in the time index that ends no batch, and the next that does, or -1.
    pub offsets_not_found: Vec<(i64, i64)>,
}

#[derive(Debug, thiserror::Error)]
pub enum DumpError {
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error("the name of {} does not begin with {wanted}", path.display())]
    Misnamed { path: PathBuf, wanted: &'static str },
    #[error("{} is damaged at byte {position}: {reason}", path.display())]
    Damaged { path: PathBuf, position: u64, reason: String },
    #[error("{} is corrupt: {reason}", path.display())]
    CorruptIndex { path: PathBuf, reason: String },
    #[error(transparent)]
    Output(io::Error),
}

impl Advice for DumpError {
    fn hint(&self) -> String {
        match self {
            Self::Unreadable(error) if error.is_not_found() => {
                "check the path; an index is read together with the .log and .index files beside it".into()
            }
            Self::Unreadable(error) => error.hint(),
            Self::Misnamed { .. } => "give it Kafka's name, or read a metadata file with `kraftlog dump`".into(),
            Self::Damaged { .. } => {
                "like Kafka's tool, this stops here; in a metadata log, `kraftlog dump` reads on".into()
            }
            Self::CorruptIndex { .. } => "stop the broker and delete the index, and Kafka rebuilds it".into(),
            Self::Output(_) => "check the file or disk that the output goes to".into(),
        }
    }
}

pub fn say(sink: Sink<'_>, line: String) -> Result<(), DumpError> {
    sink((line + "\n").as_bytes()).map_err(DumpError::Output)
}
