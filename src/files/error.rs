//! Why a SOURCE cannot be read at all. Damage inside a readable log is a [`Damage`](super::Damage) instead.

use std::io;
use std::path::{Path, PathBuf};

use super::limits::{SEARCH_DEPTH, TEXT_FILE_BYTES};
use crate::advice::Advice;
use crate::words;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {}: {}", path.display(), describe(source))]
    Io { path: PathBuf, source: io::Error },
    #[error("{} is not a readable archive: {reason}", path.display())]
    BadArchive { path: PathBuf, reason: String },
    #[error("{} is {what}, which kraftlog does not read", path.display())]
    OtherPackaging { path: PathBuf, what: String },
    #[error("{} is text from kafka-dump-log, but {reason}", path.display())]
    UselessDump { path: PathBuf, reason: &'static str },
    #[error("{} is text from kafka-dump-log, which cannot serve as a copy of the log", path.display())]
    DumpAsCopy { path: PathBuf },
    #[error("nothing came through {}", path.display())]
    EmptyPipe { path: PathBuf },
    #[error("the SOURCE - stands for a pipe, but standard input is a terminal")]
    NoPipe,
    #[error("there is not enough memory to unpack {}", path.display())]
    NoMemoryToUnpack { path: PathBuf },
    #[error("{} is past a limit: {limit}", path.display())]
    PastLimit { path: PathBuf, limit: String },
    #[error("{} holds no KRaft metadata log", path.display())]
    NothingFound { path: PathBuf },
    #[error("{} was not searched, since it is past the limit of {SEARCH_DEPTH} folders down", unsearched.display())]
    TooDeep { unsearched: PathBuf },
    #[error(transparent)]
    Skipped(#[from] Skipped),
    #[error("{} is {what}, not a metadata segment or checkpoint", path.display())]
    WrongFile { path: PathBuf, what: &'static str },
    #[error("{} belongs to an ordinary topic, not to the metadata log", path.display())]
    DataPartition { path: PathBuf },
    #[error("{} belongs to a broker in ZooKeeper mode, which keeps no metadata log", path.display())]
    ZooKeeperMode { path: PathBuf },
    #[error("{} is one of a broker's data disks; the metadata log is on another disk disk", path.display())]
    DataDisk { path: PathBuf },
    #[error("{} names {}, which does not exist", config.display(), directory.display())]
    MissingDirectory { config: PathBuf, directory: PathBuf },
    #[error("{} does not say where the node's files are: {reason}", config.display())]
    UnknownDirectory { config: PathBuf, reason: String },
    #[error("{} is malformed: {reason}", path.display())]
    Malformed { path: PathBuf, reason: String },
    #[error("no node matches '{wanted}'")]
    NoSuchNode { wanted: String, known: String },
    #[error("the source holds nodes of different clusters: {clusters}")]
    MixedClusters { clusters: String },
    #[error("the source holds brokers of different clusters: {clusters}")]
    MixedBrokers { clusters: String },
    #[error("{} is in a bundle, which holds no messages", path.display())]
    NoMessages { path: PathBuf },
    #[error("{} belongs to a bundle of version {version}, which is too new for this kraftlog", path.display())]
    NewerBundle { path: PathBuf, version: u32 },
    #[error("{} is damaged: {reason}", path.display())]
    DamagedBundle { path: PathBuf, reason: String },
    #[error("{} says that a file is not in the bundle: {reason}", manifest.display())]
    NotBundled { manifest: PathBuf, reason: String },
    #[error("{} is a running cluster, but this works only on files", path.display())]
    NeedsFiles { path: PathBuf },
    /// A running cluster cannot be read. `may_pass` is set if waiting can cure that.
    #[error("{problem}")]
    #[cfg_attr(not(feature = "network"), allow(dead_code))]
    Cluster { problem: String, hint: String, may_pass: bool },
    #[error("{} is from an anonymized bundle, so its names are not the real ones", path.display())]
    Anonymized { path: PathBuf },
    #[error("interrupted")]
    Interrupted,
}

/// An entry of a folder that is neither a file nor a folder that can be read.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{} is {kind}", path.display())]
pub struct Skipped {
    pub path: PathBuf,
    pub kind: SkippedKind,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum SkippedKind {
    #[error("a link, which is not followed in an archive")]
    ArchivedLink,
    #[error("a link whose target cannot be read: {0}")]
    BrokenLink(String),
    #[error("a device, pipe or socket")]
    Device,
}

impl ReadError {
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Io { source, .. } if source.kind() == io::ErrorKind::NotFound)
    }

    /// For `map_err`.
    pub fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    /// For a properties file or another small side file that is not small.
    pub fn oversized_text(path: &Path) -> Self {
        Self::PastLimit { path: path.to_owned(), limit: format!("it has more than {}", words::limit(TEXT_FILE_BYTES)) }
    }

    /// For a file that has the name of an archive, and begins with `head`.
    pub fn no_archive(path: &Path, head: &[u8]) -> Self {
        let reason = if head.is_empty() { "it is empty" } else { "it holds neither a tar nor a zip" };
        Self::BadArchive { path: path.to_owned(), reason: reason.into() }
    }

    /// Tells an archive or compressed file that is too large, or of another kind, from one that is broken.
    pub fn unpacking(path: &Path, error: io::Error) -> Self {
        let path = path.to_owned();
        match error.kind() {
            io::ErrorKind::OutOfMemory => Self::NoMemoryToUnpack { path },
            io::ErrorKind::FileTooLarge => Self::PastLimit { path, limit: error.to_string() },
            io::ErrorKind::Unsupported => Self::OtherPackaging { path, what: error.to_string() },
            _ => Self::BadArchive { path, reason: error.to_string() },
        }
    }

    pub fn malformed(path: &Path, reason: impl ToString) -> Self {
        Self::Malformed { path: path.to_owned(), reason: reason.to_string() }
    }
}

pub(super) fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "it does not exist".into(),
        io::ErrorKind::PermissionDenied => "permission denied".into(),
        io::ErrorKind::OutOfMemory => "there is not enough memory".into(),
        _ => error.to_string(),
    }
}

const WHERE_THE_LOG_IS: &str = "give the node's server.properties, or the directory that holds __cluster_metadata-0. That is metadata.log.dir if it is set, and otherwise the first of log.dirs";

impl Advice for ReadError {
    fn hint(&self) -> String {
        match self {
            Self::Io { source, .. } => match source.kind() {
                io::ErrorKind::PermissionDenied => {
                    "run as the user that Kafka runs as, or on a copy that you can read".into()
                }
                io::ErrorKind::NotFound => format!("check the path; {WHERE_THE_LOG_IS}"),
                io::ErrorKind::OutOfMemory => {
                    "allow more memory. Or copy the directory with `cp -a`, and read the copy \
                    a minute later: a file that no longer changes does not have to fit in memory"
                        .into()
                }
                _ => "check the disk, or copy the directory elsewhere and read the copy".into(),
            },
            Self::BadArchive { .. } => "fetch it again, or unpack what you can and give the folder".into(),
            Self::OtherPackaging { .. } => "unpack it first, and give the result".into(),
            Self::UselessDump { .. } => {
                "print the metadata log with `kafka-dump-log.sh --cluster-metadata-decoder --files FILE`, \
                and keep all of the output"
                    .into()
            }
            Self::DumpAsCopy { .. } => {
                "leave it out, and give the log's own files; `kraftlog produce --input` can append the text's records"
                    .into()
            }
            Self::EmptyPipe { .. } => "check the command before the pipe; a pipe can also be read only once".into(),
            Self::NoPipe => "send it an archive, as in `tar c DIRECTORY | kraftlog status -`, or give a path".into(),
            Self::NoMemoryToUnpack { .. } => "unpack it onto disk and give the result, or allow more memory".into(),
            Self::TooDeep { .. } => {
                "give a folder that is nearer to the node's directory; if it is in an archive, unpack that first".into()
            }
            Self::Skipped(Skipped { kind: SkippedKind::ArchivedLink, .. }) => {
                "pack the node again with `tar --dereference`, or with zip and no --symlinks".into()
            }
            Self::Skipped(_) => "put back what belongs there, such as a disk that is not mounted, or remove it".into(),
            Self::PastLimit { .. } => "give the node's own directory; if it is in an archive, unpack that first".into(),
            Self::NothingFound { .. } | Self::WrongFile { .. } | Self::DataDisk { .. } => WHERE_THE_LOG_IS.into(),
            Self::DataPartition { .. } => {
                format!("`kraftlog dump-log --files FILE` prints ordinary logs; for metadata, {WHERE_THE_LOG_IS}")
            }
            Self::ZooKeeperMode { .. } => {
                "its metadata is in ZooKeeper; during a migration, give a controller's directory".into()
            }
            Self::UnknownDirectory { .. } => {
                "run this with Kafka's environment and user, or give the node's directory as a SOURCE".into()
            }
            Self::MissingDirectory { .. } => {
                "if the files were copied from another machine, give the copied directory itself".into()
            }
            Self::Malformed { .. } => "compare it with the same file on a healthy node".into(),
            Self::NoSuchNode { known, .. } => format!("--node takes an id or a path; the source holds {known}"),
            Self::MixedBrokers { .. } => "give the directories or bundles of one cluster only".into(),
            Self::NoMessages { .. } => "run the command on that broker, and give its own directory".into(),
            Self::NewerBundle { .. } => "use the kraftlog that made the bundle, or make it again with this one".into(),
            Self::DamagedBundle { .. } => "copy the bundle again, or make a new one on its node".into(),
            Self::NotBundled { .. } => {
                "on the node, make that file readable or move it away, and bundle it again".into()
            }
            Self::NeedsFiles { .. } => {
                "change a running cluster with Kafka's admin tools; to work on its log, copy it with \
                 `kraftlog fetch --bootstrap-controller HOST:PORT --into DIR`, and give DIR"
                    .into()
            }
            Self::Cluster { hint, .. } => hint.clone(),
            Self::Anonymized { .. } => {
                "run this on the node's own directory, or on a bundle that was made without --anonymize".into()
            }
            Self::Interrupted => String::new(),
            Self::MixedClusters { .. } => "choose one with --node PATH, or give its directory".into(),
        }
    }
}
