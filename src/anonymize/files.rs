//! Chooses, by a file's name, how it is written anew, and notes what that leaves out.

use std::collections::{BTreeMap, HashMap};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use super::batches::Rewriter;
use super::{StandIns, side_files};
use crate::config::Properties;
use crate::disk::{CLEAN_SHUTDOWN, CheckpointFile};
use crate::files::compression::without_compression;
use crate::files::{ReadError, SourceFile};
use crate::log::names::{self, LogFile};
use crate::words;

/// Kafka's indexes stop at 10 MiB unless configured otherwise, and its other side files are smaller.
const SIDE_FILE_BYTES: usize = 96 << 20;
/// Stands for a file that cannot be decoded. Kafka and `check` can decode it no better, whatever file it is.
const UNDECODABLE: &[u8] = b"\\u left out: not decoded\n";

/// Something that could not be decoded.
#[derive(Debug, Clone)]
pub struct LeftOut {
    /// The real one.
    pub path: PathBuf,
    /// It holds no text from the file.
    pub what: String,
}

/// A file as it goes into the bundle.
pub struct NewFile<'a> {
    pub name: String,
    pub size: u64,
    pub bytes: Box<dyn Read + 'a>,
}

pub struct Anonymizer<'a> {
    pub stand_ins: &'a mut StandIns,
    pub left_out: Vec<LeftOut>,
    /// By the path of each segment's index, how the segment's bytes have moved.
    shifts: HashMap<PathBuf, BTreeMap<u64, i64>>,
}

impl<'a> Anonymizer<'a> {
    pub fn new(stand_ins: &'a mut StandIns) -> Self {
        Self { stand_ins, left_out: Vec::new(), shifts: HashMap::new() }
    }

    /// Whether it is a segment or a snapshot. A segment must come before its index.
    pub fn has_batches(name: &str) -> bool {
        name == names::BOOTSTRAP_CHECKPOINT || LogFile::parse_loosely(name).is_some()
    }

    /// Of a file of batches, only the first `size` bytes are taken.
    pub fn file(&mut self, file: &SourceFile, size: u64) -> Result<NewFile<'_>, ReadError> {
        if Self::has_batches(file.name()) {
            return self.batches(file, size);
        }
        let (name, original) = (file.name(), file.head(SIDE_FILE_BYTES)?);
        let is_checkpoint = CheckpointFile::ALL.iter().any(|kind| kind.name() == name);
        let rewritten = match name.trim_end_matches(".deleted") {
            _ if original.is_empty() => Some(Vec::new()),
            _ if is_checkpoint => self.stand_ins.offset_checkpoint(&original),
            names::META_PROPERTIES => Properties::parse(&original).ok().map(|it| self.stand_ins.meta_properties(&it)),
            names::QUORUM_STATE | CLEAN_SHUTDOWN => self.stand_ins.json_file(&original),
            names::LEADER_EPOCH_CHECKPOINT => side_files::epochs(&original),
            names::PARTITION_METADATA => side_files::partition_metadata(&original),
            plain => match plain.rsplit('.').next() {
                Some("index") => {
                    side_files::offset_index(&original, &self.shifts.remove(&file.path).unwrap_or_default())
                }
                Some("timeindex") => side_files::time_index(&original),
                Some("snapshot") => side_files::producer_snapshot(&original),
                _ => None,
            },
        };
        let bytes = rewritten.unwrap_or_else(|| {
            let what = "all that it holds, which kraftlog cannot decode".into();
            self.left_out.push(LeftOut { path: file.path.clone(), what });
            UNDECODABLE.to_vec()
        });
        let name = self.name_of(&file.path);
        Ok(NewFile { name, size: bytes.len() as u64, bytes: Box::new(Cursor::new(bytes)) })
    }

    /// A file's path, as the bundle may show it.
    pub fn file_path(&mut self, path: &Path) -> String {
        let folder = self.stand_ins.path(path.parent().unwrap_or(path));
        folder.join(self.name_of(path)).display().to_string()
    }

    fn name_of(&mut self, path: &Path) -> String {
        self.stand_ins.file_name(&path.file_name().unwrap_or_default().to_string_lossy())
    }

    fn batches(&mut self, file: &SourceFile, size: u64) -> Result<NewFile<'_>, ReadError> {
        let (original, size, path) = match without_compression(file.name()) {
            Some(name) => (file.clone().unpacked()?.contents()?, usize::MAX, file.path.with_file_name(name)),
            None => (file.contents()?, size.try_into().unwrap_or(usize::MAX), file.path.clone()),
        };
        let measured = Rewriter::new(original.clone(), size, self.stand_ins).measure();
        let outcome = measured.map_err(ReadError::reading(&file.path))?;
        for (what, (position, count)) in outcome.left_out {
            let more =
                if count > 1 { format!(" and in {}", words::count(count - 1, "more place")) } else { String::new() };
            self.left_out.push(LeftOut { path: file.path.clone(), what: format!("{what}, at byte {position}{more}") });
        }
        let name = self.name_of(&path);
        self.shifts.insert(path.with_file_name(name.replace(".log", ".index")), outcome.shifts);
        Ok(NewFile { name, size: outcome.size, bytes: Box::new(Rewriter::new(original, size, self.stand_ins)) })
    }
}
