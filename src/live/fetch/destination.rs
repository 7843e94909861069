//! The directory of a copy: whether `fetch` may use it, and making it so that only its owner can read it.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

use crate::config::MetaProperties;
use crate::edit::format::meta::meta_properties;
use crate::files::{ReadError, SourceFile};
use crate::live::LiveError;
use crate::log::names::{LOCK, META_PROPERTIES, METADATA_PARTITION};
use crate::wire::NodeId;

/// No Kafka node can have this id, so none starts on a copy by mistake.
const NODE_ID: NodeId = NodeId(-1);
const VERSION_KEY: &str = "kraftlog.copy.version";
const VERSION: &str = "1";
const UNFINISHED_META: &str = "meta.properties.part";
/// What a fresh volume, or a fetch that was killed at once, leaves in a directory that still counts as empty.
const IGNORED: [&str; 3] = ["lost+found", LOCK, UNFINISHED_META];

/// The cluster id of the earlier copy at `path`, or `None` if one can be started there. Nothing is written.
pub fn inspect(path: &Path) -> Result<Option<String>, LiveError> {
    let refuse = |problem: String| Err(LiveError::BadDestination { path: path.to_owned(), problem });
    let meta_path = path.join(META_PROPERTIES);
    if meta_path.exists() {
        let meta = MetaProperties::read(&SourceFile::open(&meta_path)?)?;
        return match (meta.node_id, meta.properties.get(VERSION_KEY)) {
            (Some(NODE_ID), Some(VERSION)) => Ok(meta.exact_cluster_id()),
            (Some(NODE_ID), Some(other)) => {
                refuse(format!("is a copy in format {other}, and this kraftlog writes format {VERSION}"))
            }
            _ => refuse("is a Kafka node's directory, not a copy that fetch made".into()),
        };
    }
    let holds_more = match fs::read_dir(path) {
        Ok(mut entries) => {
            entries.any(|entry| !entry.is_ok_and(|entry| IGNORED.iter().any(|name| entry.file_name() == *name)))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => false,
        Err(error) if error.kind() == ErrorKind::NotADirectory => return refuse("is not a directory".into()),
        Err(error) => return Err(ReadError::reading(path)(error).into()),
    };
    if holds_more {
        return refuse("is not empty, and is not a copy that fetch made".into());
    }
    let absolute = std::path::absolute(path).map_err(LiveError::writing(path))?;
    let existing = absolute.ancestors().find_map(|ancestor| ancestor.canonicalize().ok()).unwrap_or_default();
    match existing.ancestors().find(|ancestor| ancestor.join(META_PROPERTIES).exists()) {
        Some(node) => {
            refuse(format!("is inside the log directory {}, where a stray folder stops Kafka", node.display()))
        }
        None => Ok(None),
    }
}

/// Makes `path` a copy of this cluster unless it is one, and returns Kafka's lock on it.
///
/// Readers take a locked directory for a running node's, and so do not report a batch that is half written.
pub fn claim(path: &Path, cluster_id: &str) -> Result<File, LiveError> {
    let failed = LiveError::writing(path);
    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| make_private_folder(path)).map_err(&failed)?;
    let lock = private_file().open(path.join(LOCK)).map_err(&failed)?;
    match fcntl_lock(&lock, FlockOperation::NonBlockingLockExclusive) {
        Err(Errno::AGAIN | Errno::ACCESS) => return Err(LiveError::Locked(path.to_owned())),
        outcome => outcome.map_err(|error| failed(error.into()))?,
    }
    // Another fetch may have come and gone since the first look.
    match inspect(path)? {
        Some(id) if id == cluster_id => {}
        Some(id) => {
            return Err(LiveError::BadDestination {
                path: path.to_owned(),
                problem: format!("is a copy of cluster {id}"),
            });
        }
        None => write_meta(path, cluster_id).map_err(&failed)?,
    }
    make_private_folder(&path.join(METADATA_PARTITION)).and_then(|()| sync_folder(path)).map_err(&failed)?;
    Ok(lock)
}

fn write_meta(path: &Path, cluster_id: &str) -> io::Result<()> {
    let unfinished = path.join(UNFINISHED_META);
    let mut file = private_file().truncate(true).open(&unfinished)?;
    writeln!(file, "{}{VERSION_KEY}={VERSION}", meta_properties(cluster_id, NODE_ID, None))?;
    file.sync_all()?;
    fs::rename(unfinished, path.join(META_PROPERTIES))
}

fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    match fs::set_permissions(path, Permissions::from_mode(0o700)) {
        // A mounted volume may be another's. All that we put into it is private anyway.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(()),
        outcome => outcome,
    }
}

pub fn private_file() -> OpenOptions {
    File::options().write(true).create(true).truncate(false).mode(0o600).clone()
}

pub fn sync_folder(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}
