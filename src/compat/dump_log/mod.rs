//! Any of Kafka's log files as kafka-dump-log prints it, byte for byte.
//!
//! Unlike [`crate::log`], this trusts what Kafka trusts and stops where Kafka stops, even in the middle of a line.
//! Offsets and times are plain integers here, since they belong to any kind of log and overflow as in Java.

mod complaint;
mod control;
mod coordinator;
mod frame;
mod index;
mod input;
mod legacy;
mod lines;
mod metadata;
mod producer;
mod records;
mod segment;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;

use self::input::Input;
use crate::advice::Advice;
use crate::files::ReadError;
use crate::log::names::BOOTSTRAP_CHECKPOINT;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decoder {
    Text,
    ClusterMetadata,
    Offsets,
    TransactionLog,
}

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Whether each record gets a line, and not only each batch.
    pub is_deep: bool,
    /// `None` leaves keys and values out.
    pub decoder: Option<Decoder>,
    pub skips_record_metadata: bool,
    /// How much of a segment or checkpoint is read.
    pub max_bytes: Option<u64>,
    /// How far past an index entry's position its batch may end.
    pub max_message_bytes: u64,
    pub only_verifies_index: bool,
    pub only_checks_index_sanity: bool,
}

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
            Self::Unreadable(ReadError::Io { source, .. }) if source.kind() == io::ErrorKind::NotFound => {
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

/// Prints all that follows a file's `Dumping` line. Its name decides how it is read.
///
/// `bytes_done` grows as a segment or checkpoint is printed.
pub fn dump(
    path: &Path,
    options: &Options,
    sink: Sink<'_>,
    findings: &mut Findings,
    bytes_done: &AtomicU64,
) -> Result<(), DumpError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let misnamed = |wanted| DumpError::Misnamed { path: path.into(), wanted };
    let stem = name.split('.').next().unwrap_or_default();
    let base_offset = || stem.parse::<i64>().map_err(|_| misnamed("an offset"));
    let sibling = |suffix: &str| Input::open(&path.with_file_name(format!("{stem}{suffix}")));
    match name.rsplit_once('.').map(|(_, suffix)| suffix) {
        Some("log") => {
            say(sink, format!("Log starting offset: {}", base_offset()?))?;
            segment::dump(&Input::open(path)?, options, sink, findings, bytes_done)
        }
        Some("checkpoint") => {
            say(sink, checkpoint_heading(&name).ok_or_else(|| misnamed("an offset and an epoch"))?)?;
            segment::dump(&Input::open(path)?, options, sink, findings, bytes_done)
        }
        Some("index") => {
            let (base, log) = (base_offset()?, sibling(".log")?);
            index::Offsets::read(&Input::open(path)?, base)?.dump(&log, options, sink, findings)
        }
        Some("timeindex") => {
            let (base, log) = (base_offset()?, sibling(".log")?);
            let offsets = index::Offsets::read(&sibling(".index")?, base)?;
            index::Times::read(&Input::open(path)?, base)?.dump(&log, &offsets, options, sink, findings)
        }
        // A segment without aborted transactions has no such file, so Kafka does not miss it.
        Some("txnindex") if base_offset().map(|_| !path.exists())? => {
            findings.skipped = Some(format!("{} does not exist", path.display()));
            Ok(())
        }
        Some("txnindex") => producer::dump_aborted(&Input::open(path)?, sink),
        Some("snapshot") => producer::dump_snapshot(&Input::open(path)?, sink, findings),
        _ => {
            findings.skipped = Some(format!("Ignoring unknown file {}", path.display()));
            Ok(())
        }
    }
}

fn checkpoint_heading(name: &str) -> Option<String> {
    if name == BOOTSTRAP_CHECKPOINT {
        return Some("KRaft bootstrap snapshot".into());
    }
    let (offset, epoch): (i64, i32) = (name.get(..20)?.parse().ok()?, name.get(21..31)?.parse().ok()?);
    Some(format!("Snapshot end offset: {offset}, epoch: {epoch}"))
}

fn say(sink: Sink<'_>, line: String) -> Result<(), DumpError> {
    sink((line + "\n").as_bytes()).map_err(DumpError::Output)
}

/// Reads the bytes as every kind of file, with every decoder.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    let sink: Sink<'_> = &mut |text| {
        str::from_utf8(text).expect("the output is UTF-8");
        Ok(())
    };
    let (input, findings) = (Input::in_memory(data), &mut Findings::default());
    let mut options = Options {
        is_deep: true,
        decoder: None,
        skips_record_metadata: false,
        max_bytes: None,
        max_message_bytes: 1 << 20,
        only_verifies_index: false,
        only_checks_index_sanity: false,
    };
    for decoder in [Decoder::Text, Decoder::ClusterMetadata, Decoder::Offsets, Decoder::TransactionLog] {
        options.decoder = Some(decoder);
        drop(segment::dump(&input, &options, sink, findings, &AtomicU64::new(0)));
    }
    drop((producer::dump_aborted(&input, sink), producer::dump_snapshot(&input, sink, findings)));
    let tail = Input::in_memory(&data[data.len().saturating_sub(24)..]);
    if let (Ok(offsets), Ok(times)) = (index::Offsets::read(&tail, 0), index::Times::read(&tail, i64::MAX)) {
        drop((offsets.dump(&input, &options, sink, findings), times.dump(&input, &offsets, &options, sink, findings)));
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn mangled_files_never_panic() {
        let mut rng = fastrand::Rng::with_seed(3);
        let folders = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/dump-log/files").read_dir().unwrap();
        let mut files: Vec<_> = folders.flat_map(|folder| folder.unwrap().path().read_dir().unwrap()).collect();
        files.sort_by_key(|file| file.as_ref().unwrap().path());
        assert!(files.len() > 10);
        for file in files {
            let sound = std::fs::read(file.unwrap().path()).unwrap();
            for _ in 0..if sound.is_empty() { 0 } else { 12 } {
                let mut bytes = sound.clone();
                for _ in 0..rng.usize(1..4) {
                    bytes[rng.usize(..sound.len())] = [0, 0x7f, 0x80, 0xff, rng.u8(..)][rng.usize(..5)];
                }
                super::fuzz(&bytes);
            }
        }
    }
}
