//! Any of Kafka's log files as kafka-dump-log prints it, byte for byte.
//!
//! Unlike [`crate::log`], this trusts what Kafka trusts and stops where Kafka stops, even in the middle of a line.
//! Offsets and times are plain integers here, since they belong to any kind of log and overflow as in Java.

mod any_batch;
mod complaint;
mod control;
mod coordinator;
mod envelope;
mod frame;
mod index;
mod input;
mod legacy;
mod lines;
mod metadata;
mod options;
mod output;
mod producer;
mod records;
mod remote;
mod segment;

use std::path::Path;
use std::sync::atomic::AtomicU64;

use self::input::Input;
pub use self::options::{Decoder, Options};
use self::output::say;
pub use self::output::{DumpError, Findings, Sink};
use crate::log::names::BOOTSTRAP_CHECKPOINT;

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
        Some("txnindex") if !path.exists() => {
            base_offset()?;
            findings.skipped = Some(format!("{} does not exist", path.display()));
            Ok(())
        }
        Some("txnindex") => {
            base_offset()?;
            producer::dump_aborted(&Input::open(path)?, sink)
        }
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
    use Decoder::*;
    for decoder in [Text, ClusterMetadata, Offsets, TransactionLog, RemoteLogMetadata, ShareGroupState] {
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
