//! The directory of a copy: whether `fetch` may use it, and making it so that only its owner can read it.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use crate::config::MetaProperties;
use crate::edit::format::meta::meta_properties;
use crate::files::{ReadError, SourceFile};
use crate::live::LiveError;
use crate::log::names::{FETCHED_COPY_KEY, LOCK, META_PROPERTIES, METADATA_PARTITION};
use crate::sys::durable::{self, UNFINISHED_SUFFIX};
use crate::sys::lock::Lock;
use crate::sys::{Ownership, file};
use crate::wire::NodeId;

/// No Kafka node can have this id, so none starts on a copy by mistake.
const NODE_ID: NodeId = NodeId(-1);
const VERSION: &str = "1";
/// What a fresh volume, or a fetch that was killed at once, leaves in a directory that still counts as empty.
const IGNORED: [&str; 3] = ["lost+found", LOCK, "meta.properties.part"];

/// The cluster id of the earlier copy at `path`, or `None` if one can be started there. Nothing is written.
pub fn inspect(path: &Path) -> Result<Option<String>, LiveError> {
    let refuse = |problem: String| Err(LiveError::BadDestination { path: path.to_owned(), problem });
    let meta_path = path.join(META_PROPERTIES);
    if meta_path.exists() {
        let meta = MetaProperties::read(&SourceFile::open(&meta_path)?)?;
        return match (meta.node_id, meta.properties.get(FETCHED_COPY_KEY)) {
            (Some(NODE_ID), Some(VERSION)) => Ok(meta.exact_cluster_id()),
            (Some(NODE_ID), Some(other)) => {
                refuse(format!("is a copy in format {other}, and this kraftlog writes format {VERSION}"))
            }
            _ => refuse("is a Kafka node's directory, not a copy that fetch made".into()),
        };
    }
    let is_ignored = |name: &str| IGNORED.contains(&name) || name.ends_with(UNFINISHED_SUFFIX);
    let holds_more = match fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| !entry.is_ok_and(|it| is_ignored(&it.file_name().to_string_lossy()))),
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
pub fn claim(path: &Path, cluster_id: &str) -> Result<Lock, LiveError> {
    make_private_folder(path)?;
    let lock = Lock::take(&path.join(LOCK), Ownership::PRIVATE)?.ok_or_else(|| LiveError::Locked(path.to_owned()))?;
    // Another fetch may have come and gone since the first look.
    match inspect(path)? {
        Some(id) if id == cluster_id => {}
        Some(id) => {
            return Err(LiveError::BadDestination {
                path: path.to_owned(),
                problem: format!("is a copy of cluster {id}"),
            });
        }
        None => {
            let text = meta_of_copy(cluster_id);
            durable::publish(&path.join(META_PROPERTIES), text.as_bytes(), Ownership::PRIVATE)?;
        }
    }
    make_private_folder(&path.join(METADATA_PARTITION))?;
    Ok(lock)
}

/// The text of a copy's `meta.properties`.
pub fn meta_of_copy(cluster_id: &str) -> String {
    format!("{}{FETCHED_COPY_KEY}={VERSION}\n", meta_properties(cluster_id, NODE_ID, None))
}

fn make_private_folder(path: &Path) -> Result<(), LiveError> {
    durable::create_folders(path)?;
    match file::set_mode(path, 0o700) {
        // A mounted volume may be another's. All that we put into it is private anyway.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(()),
        outcome => outcome.map_err(LiveError::writing(path)),
    }
}
