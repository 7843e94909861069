//! A backup: the files that an edit replaced or removed, and a manifest of each node before and after.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::error::{EditError, Result, finish_or_undo, refuse};
use super::files::{self, Digest, Fingerprint};
use super::patch::Patch;
use super::renames::Renames;
use super::target::Target;
use crate::files::{ReadError, SourceFile};
use crate::sys::file::mode;
use crate::sys::{Ownership, WriteError, durable};
use crate::wire::{NodeId, Offset};

const MANIFEST: &str = "kraftlog-backup.json";
const VERSION: u32 = 1;
/// That of a backup with renames, which a kraftlog that knows only the first would undo in part.
const VERSION_WITH_RENAMES: u32 = 2;

#[derive(Debug)]
pub struct Backup {
    pub path: PathBuf,
    pub manifest: Manifest,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    pub command: String,
    request: Option<Request>,
    /// RFC 3339.
    pub time: String,
    pub nodes: Vec<SavedNode>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub renames: Vec<Renames>,
}

/// What a command must know to mean the same when it is repeated.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    /// Those of a cut, which can mean another offset each time.
    pub arguments: String,
    /// The one that they meant.
    pub offset: Offset,
    /// The rest of the command, if it appended records.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub options: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedNode {
    pub node_id: Option<NodeId>,
    pub directory: PathBuf,
    /// Its `__cluster_metadata-0`.
    pub folder: PathBuf,
    pub had_folder: bool,
    pub before: Fingerprint,
    pub after: Fingerprint,
    pub added: Vec<String>,
    /// The files that were replaced or removed.
    pub saved: BTreeMap<String, SavedFile>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SavedFile {
    #[serde(flatten)]
    pub digest: Digest,
    pub mode: u32,
}

/// Which side of an edit a node is on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
    /// Something else has written since.
    Neither,
}

impl SavedNode {
    pub fn before_patching(target: &Target, patch: &Patch) -> Result<Self> {
        let folder = &target.folder;
        let before = files::fingerprint(&folder.path)?;
        let mut after = before.clone();
        after.retain(|name, _| !patch.touches(name));
        for (name, file) in patch.written.iter().filter(|(name, _)| files::is_fingerprinted(name)) {
            after.insert(name.clone(), Digest::of(&file.contents()?));
        }
        let mut saved = BTreeMap::new();
        for file in folder.files.iter().filter(|file| patch.touches(file.name())) {
            let mode = mode(&file.path.metadata().map_err(ReadError::reading(&file.path))?);
            saved.insert(file.name().to_owned(), SavedFile { digest: Digest::of_file(&file.path)?, mode });
        }
        Ok(Self {
            node_id: target.node.id(),
            directory: target.directory.clone(),
            folder: folder.path.clone(),
            had_folder: folder.path.exists(),
            added: patch.files(target).added,
            before,
            after,
            saved,
        })
    }

    pub fn side(&self) -> Result<Side> {
        Ok(match files::fingerprint(&self.folder)? {
            found if found == self.before => Side::Old,
            found if found == self.after => Side::New,
            _ => Side::Neither,
        })
    }

    /// Whether the files have the names and sizes of a fingerprint, which is quick to tell.
    fn resembles(&self, fingerprint: &Fingerprint) -> bool {
        files::listing(&self.folder).is_ok_and(|folder| {
            let found = folder.files.iter().filter(|file| files::is_fingerprinted(file.name()));
            found.map(|file| (file.name(), file.size)).eq(fingerprint.iter().map(|(name, file)| (&**name, file.size)))
        })
    }
}

/// Where the backups of a log directory go, unless the operator says.
pub fn default_root(directory: &Path) -> PathBuf {
    directory.with_file_name("kraftlog-backups")
}

/// Every node in the sources, unless an interrupted edit has left them unlike each other.
pub fn targets_in(sources: &[PathBuf], backup_dir: Option<&Path>) -> Result<Vec<Target>> {
    let targets = Target::found_in(sources)?;
    Backup::require_none_interrupted(&directories_of(&targets), backup_dir)?;
    Ok(targets)
}

fn directories_of(targets: &[Target]) -> Vec<PathBuf> {
    targets.iter().map(|target| target.directory.clone()).collect()
}

impl Backup {
    /// The folder for backups: the one given, or one beside the first of the directories, which are resolved.
    pub fn root_for(directories: &[PathBuf], given: Option<&Path>) -> Result<PathBuf> {
        let beside = directories.first().map(|first| default_root(first));
        let root = given.map(Path::to_owned).or(beside).unwrap_or_default();
        files::require_outside(&root, "--backup-dir", directories)?;
        Ok(root)
    }

    pub fn create(
        root: &Path,
        command: &str,
        request: Option<Request>,
        nodes: Vec<SavedNode>,
        renames: Vec<Renames>,
    ) -> Result<Self> {
        let now = jiff::Timestamp::now();
        let path = root.join(format!("{}-{}", now.strftime("%Y%m%dT%H%M%S%.6fZ"), command.replace(' ', "-")));
        let version = if renames.is_empty() { VERSION } else { VERSION_WITH_RENAMES };
        let manifest =
            Manifest { version, command: command.to_owned(), request, time: format!("{now:.3}"), nodes, renames };
        durable::create_folders(root)?;
        durable::create_folder(&path, Ownership::PRIVATE)?;
        let backup = Self { path, manifest };
        backup.fill(root).inspect_err(|_| backup.discard())?;
        Ok(backup)
    }

    fn fill(&self, root: &Path) -> Result {
        for (index, node) in self.manifest.nodes.iter().enumerate() {
            for name in node.saved.keys() {
                let contents = SourceFile::open(&node.folder.join(name))?.contents()?;
                durable::write_new(&self.place_of(index, name), &contents, Ownership::PRIVATE)?;
                self.saved_file(index, name)?;
            }
        }
        // The manifest gets its name last, so a backup that has one is complete.
        let path = self.path.join(MANIFEST);
        let text = serde_json::to_vec_pretty(&self.manifest).map_err(|error| WriteError::at(&path)(error.into()))?;
        durable::publish(&path, &text, Ownership::PRIVATE)?;
        Ok(durable::sync(root)?)
    }

    pub fn discard(&self) {
        let _ = durable::remove(&self.path);
    }

    /// The suffix keeps a search for nodes from taking a backup for a copy of the log.
    fn place_of(&self, node: usize, name: &str) -> PathBuf {
        self.path.join(format!("{}-{name}.saved", node + 1))
    }

    /// A file as it was before the edit, checked against the manifest.
    pub fn saved_file(&self, node: usize, name: &str) -> Result<SourceFile> {
        let path = self.place_of(node, name);
        let recorded = self.manifest.nodes.get(node).and_then(|node| node.saved.get(name));
        if Some(Digest::of_file(&path)?) != recorded.map(|file| file.digest) {
            return refuse(
                format!("{} does not match the backup's manifest", path.display()),
                "no node was changed; check the disk that holds the backup",
            );
        }
        Ok(SourceFile::open(&path)?)
    }

    pub fn is_at(path: &Path) -> bool {
        path.join(MANIFEST).exists()
    }

    pub fn open(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
            renames: Option<IgnoredAny>,
        }
        let file = SourceFile::open(&path.join(MANIFEST))?;
        let text = file.read_small()?;
        let malformed = |reason: &dyn std::fmt::Display| {
            EditError::refused(
                format!("{} cannot be used: {reason}", file.path.display()),
                "use the kraftlog that wrote the backup, or put its *.saved files back by hand",
            )
        };
        let Versioned { version, renames } = serde_json::from_slice(&text).map_err(|error| malformed(&error))?;
        let known = if renames.is_some() { VERSION_WITH_RENAMES } else { VERSION };
        if version != known {
            return Err(malformed(&format!("it has version {version}, not {known}")));
        }
        let manifest: Manifest = serde_json::from_slice(&text).map_err(|error| malformed(&error))?;
        let is_plain = |name: &&String| Path::new(name).file_name().is_some_and(|last| last == name.as_str());
        if !manifest.nodes.iter().flat_map(|node| node.saved.keys().chain(&node.added)).all(|name| is_plain(&name)) {
            return Err(malformed(&"it names a file outside the log's folder"));
        }
        if !manifest.renames.iter().all(Renames::stays_inside) {
            return Err(malformed(&"it names a file outside the node's directory"));
        }
        Ok(Self { path: path.to_owned(), manifest })
    }

    /// The newest backup of any of these resolved directories.
    pub fn latest_of(directories: &[PathBuf], given: Option<&Path>) -> Result<Option<Self>> {
        let beside = directories.iter().map(|directory| default_root(directory));
        let roots: Vec<PathBuf> = given.map_or_else(|| beside.collect(), |root| vec![root.to_owned()]);
        let mut newest_first = BTreeMap::new();
        for root in roots.iter().filter(|root| root.is_dir()) {
            for entry in root.read_dir().map_err(ReadError::reading(root))? {
                let entry = entry.map_err(ReadError::reading(root))?;
                newest_first.insert(std::cmp::Reverse(entry.file_name()), entry.path());
            }
        }
        let is_meant = |backup: &Self| {
            let patched = backup.manifest.nodes.iter().map(|node| &node.directory);
            patched.chain(backup.manifest.renames.iter().map(|it| &it.directory)).any(|it| directories.contains(it))
        };
        // One that cannot be read may be the one that is meant, so an older one must not take its place.
        let mut backups = newest_first.values().filter(|path| Self::is_at(path)).map(|path| Self::open(path));
        backups.find(|backup| backup.as_ref().map_or(true, is_meant)).transpose()
    }

    /// That of the latest edit of any of the nodes, if nothing has written since.
    pub fn latest_request(targets: &[Target], given: Option<&Path>) -> Result<Option<Request>> {
        let Ok(Some(latest)) = Self::latest_of(&directories_of(targets), given) else { return Ok(None) };
        let Manifest { request, nodes, .. } = latest.manifest;
        let Some(request) = request else { return Ok(None) };
        let sides = nodes.iter().map(SavedNode::side).collect::<Result<Vec<_>>>()?;
        Ok(sides.iter().all(|side| *side == Side::New).then_some(request))
    }

    pub fn require_none_interrupted(directories: &[PathBuf], given: Option<&Path>) -> Result {
        let Ok(Some(backup)) = Self::latest_of(directories, given) else { return Ok(()) };
        if backup.is_interrupted()? {
            let Manifest { command, time, .. } = &backup.manifest;
            let reason = format!("the `{command}` of {time} was interrupted, and has changed only some of its nodes");
            return refuse(reason, finish_or_undo(&backup.path));
        }
        Ok(())
    }

    /// Whether some of the edit is made and some is not, and nothing else has written since.
    fn is_interrupted(&self) -> Result<bool> {
        let Manifest { nodes, renames, .. } = &self.manifest;
        let Some(progress) = renames.iter().map(Renames::progress).collect::<Option<Vec<_>>>() else {
            return Ok(false);
        };
        let has_renamed = progress.iter().any(|count| *count > 0);
        let has_more_to_rename =
            renames.iter().zip(&progress).any(|(all, count)| *count < all.step_count() && all.can_finish());

        let may_have_old = has_more_to_rename || nodes.iter().any(|node| node.resembles(&node.before));
        let may_have_new = has_renamed || nodes.iter().any(|node| node.resembles(&node.after));
        if !may_have_old || !may_have_new {
            return Ok(false);
        }
        let sides = nodes.iter().map(SavedNode::side).collect::<Result<Vec<_>>>()?;
        let has_old = has_more_to_rename || sides.contains(&Side::Old);
        let has_new = has_renamed || sides.contains(&Side::New);
        Ok(has_old && has_new && !sides.contains(&Side::Neither))
    }
}
