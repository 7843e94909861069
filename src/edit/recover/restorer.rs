//! The repairs of one broker's partition folders.
//!
//! Kafka does not close a folder that it renames, so its indexes keep their padding of zeros. Loaded as they are, they
//! make every message look as old as 1970, and retention deletes them all. Without indexes, Kafka builds new ones.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::disk::{
    BrokerDisks, CheckpointFile, FolderKind, FolderProblem, LogDirectory, PartitionFolder, PartitionLog,
};
use crate::edit::Report;
use crate::edit::error::{Result, refuse};
use crate::edit::patch::partition_metadata;
use crate::edit::renames::{PlannedRenames, time_tag};
use crate::edit::report::NAMED;
use crate::files::Folder;
use crate::log::EpochCheckpoint;
use crate::log::names::{LEADER_EPOCH_CHECKPOINT, META_PROPERTIES, PARTITION_METADATA};
use crate::query::replicas::ReplicaSet;
use crate::state::{Image, Partition};
use crate::sys::Ownership;
use crate::wire::{LeaderEpoch, PartitionOffset, Uuid};
use crate::words;

/// The longest name that a file system allows.
const NAME_BYTES: usize = 255;

/// Plans the renames on one broker, a partition at a time.
pub struct Restorer<'a> {
    broker: &'a BrokerDisks,
    directories: Vec<(&'a LogDirectory, PlannedRenames)>,
    /// By topic and partition.
    in_use: BTreeMap<(&'a str, i32), Vec<&'a PartitionFolder>>,
    tag: String,
    /// These hold partitions' names.
    restored: Vec<String>,
    displaced: Vec<String>,
    with_new_epochs: Vec<String>,
    with_new_ids: Vec<String>,
    going_back: Vec<String>,
    ahead: Vec<String>,
    with_foreign_start: Vec<String>,
    /// These hold folders' names.
    unassigned: Vec<String>,
    unreadable: Vec<String>,
}

impl<'a> Restorer<'a> {
    pub fn new(broker: &'a BrokerDisks) -> Result<Self> {
        let plan_for = |directory: &'a LogDirectory| {
            let ownership = Ownership::like(&directory.path, &directory.path.join(META_PROPERTIES));
            Ok((directory, PlannedRenames::new(Some(broker.id), &directory.path, ownership)?))
        };
        let mut in_use = BTreeMap::<_, Vec<_>>::new();
        for folder in broker.folders().filter(|folder| matches!(folder.kind, FolderKind::Live | FolderKind::Future)) {
            in_use.entry((folder.topic.as_str(), folder.partition)).or_default().push(folder);
        }
        Ok(Self {
            broker,
            directories: broker.directories.iter().map(plan_for).collect::<Result<_>>()?,
            in_use,
            tag: time_tag(),
            restored: Vec::new(),
            displaced: Vec::new(),
            with_new_epochs: Vec::new(),
            with_new_ids: Vec::new(),
            going_back: Vec::new(),
            ahead: Vec::new(),
            with_foreign_start: Vec::new(),
            unassigned: Vec::new(),
            unreadable: Vec::new(),
        })
    }

    pub fn restore(&mut self, set: &ReplicaSet<'_>, image: &Image) -> Result {
        let folders = || set.replicas.iter().map(|replica| replica.folder);
        let topic = set.topic_id.and_then(|id| image.topics.get(id));
        let partition = topic.and_then(|topic| image.topics.partition(topic, set.partition));
        let Some(partition) = partition.filter(|partition| partition.replicas().contains(&self.broker.id)) else {
            let with_messages = folders().filter(|folder| folder.may_hold_messages());
            self.unassigned.extend(with_messages.map(|folder| folder.name().to_owned()));
            return Ok(());
        };
        // It may be the best, and it must not give way to one that only seems better.
        if let Some(folder) = folders().find(|folder| folder.log.is_none()) {
            self.unreadable.push(folder.name().to_owned());
            return Ok(());
        }
        let Some(best) = set.best().map(|best| best.folder) else { return Ok(()) };
        let Some(log) = &best.log else { return Ok(()) };
        let name = partition.to_string();
        if log.highest_epoch > Some(partition.leader_epoch()) {
            self.ahead.push(name.clone());
        }
        if best.problems.iter().any(|problem| matches!(problem, FolderProblem::EpochGoesBack { .. })) {
            self.going_back.push(name.clone());
        }
        if best.problems.contains(&FolderProblem::StaleEpochs) && self.rewrite_epochs(best, log)? {
            self.with_new_epochs.push(name.clone());
        }
        if best.topic_id.is_none() && !log.is_empty() {
            self.write_topic_id(best, partition.topic_id())?;
            self.with_new_ids.push(name.clone());
        }
        let is_renamed = match best.kind {
            FolderKind::Live => false,
            FolderKind::Stray | FolderKind::Delete => true,
            // It is the best if its original is lost or shorter. But that may be on a disk that was not given.
            FolderKind::Future => self.broker.has_all_disks,
        };
        if is_renamed {
            self.displace_namesakes(best, &partition)?;
            self.put_back(best, &name)?;
            self.restored.push(name);
        }
        Ok(())
    }

    /// Kafka has made a new folder if it ran after the renaming. That one becomes a stray in its turn.
    fn displace_namesakes(&mut self, best: &PartitionFolder, partition: &Partition<'_>) -> Result {
        let namesakes = self.in_use.get(&(partition.topic_name(), partition.index())).cloned().unwrap_or_default();
        for folder in namesakes.into_iter().filter(|folder| folder.path != best.path) {
            let ending = format!("-{}.{}-{}", folder.partition, self.tag, FolderKind::Stray.name());
            let topic: String = folder.topic.chars().take(NAME_BYTES - ending.len()).collect();
            let (directory, renames) = self.directory_of(folder)?;
            renames.rename_folder(folder.name(), &format!("{topic}{ending}"))?;
            let log_start = directory.checkpoints.get(CheckpointFile::LogStarts, &folder.topic, folder.partition);
            if log_start > Some(PartitionOffset(0)) && folder.topic_id != Some(partition.topic_id()) {
                self.with_foreign_start.push(partition.to_string());
            }
            if folder.may_hold_messages() {
                self.displaced.push(partition.to_string());
            }
        }
        Ok(())
    }

    fn put_back(&mut self, folder: &PartitionFolder, name: &str) -> Result {
        let (files, tag) = (Folder::read(&folder.path)?.files, self.tag.clone());
        let (_, renames) = self.directory_of(folder)?;
        let is_index = |name: &&str| name.ends_with(".index") || name.ends_with(".timeindex");
        for index in files.iter().map(|file| file.name()).filter(is_index) {
            renames.rename_file(Path::new(folder.name()).join(index), discarded(folder, index, &tag));
            renames.changes.removed.push(format!("{name}/{index}"));
        }
        renames.rename_folder(folder.name(), name)
    }

    /// A leader in a low epoch strikes the higher ones from this file, and its followers then truncate for ever.
    ///
    /// Returns whether the file changes.
    fn rewrite_epochs(&mut self, folder: &PartitionFolder, log: &PartitionLog) -> Result<bool> {
        let files = Folder::read(&folder.path)?;
        let old = files.file(LEADER_EPOCH_CHECKPOINT).map(|file| file.read_small()).transpose()?;
        let listed = old.as_ref().and_then(|bytes| EpochCheckpoint::parse(bytes).ok()).map(|listed| listed.0);
        // Tiered storage needs the epochs of the messages that are no longer on this disk.
        let is_earlier = |entry: &(LeaderEpoch, PartitionOffset)| {
            log.epochs.first().is_some_and(|first| entry.0 <= first.0 && entry.1 < first.1)
        };
        let mut starts: Vec<_> = listed.unwrap_or_default().into_iter().take_while(is_earlier).collect();
        for &(epoch, offset) in &log.epochs {
            // As in Kafka's own recovery, an epoch that goes back gets no entry.
            if starts.last().is_none_or(|(last, _)| epoch > *last) {
                starts.push((epoch, offset));
            }
        }
        let text = EpochCheckpoint(starts).to_text().into_bytes();
        if old.as_ref().is_some_and(|old| old[..] == text[..]) {
            return Ok(false);
        }
        self.write_side_file(folder, LEADER_EPOCH_CHECKPOINT, text)?;
        Ok(true)
    }

    /// Kafka takes a folder without an id for a stray.
    fn write_topic_id(&mut self, folder: &PartitionFolder, id: Uuid) -> Result {
        self.write_side_file(folder, PARTITION_METADATA, partition_metadata(id))
    }

    fn write_side_file(&mut self, folder: &PartitionFolder, name: &str, bytes: Vec<u8>) -> Result {
        let (path, tag) = (Path::new(folder.name()).join(name), self.tag.clone());
        let (_, renames) = self.directory_of(folder)?;
        if folder.path.join(name).exists() {
            renames.rename_file(&path, discarded(folder, name, &tag));
            renames.changes.replaced.push(path.display().to_string());
        } else {
            renames.changes.added.push(path.display().to_string());
        }
        renames.add_file(path, discarded(folder, name, "new"), bytes);
        Ok(())
    }

    fn directory_of(&mut self, folder: &PartitionFolder) -> Result<(&'a LogDirectory, &mut PlannedRenames)> {
        match self.directories.iter_mut().find(|(directory, _)| folder.path.parent() == Some(&directory.path)) {
            Some((directory, renames)) => Ok((*directory, renames)),
            None => {
                refuse(format!("{} is in no log directory", folder.path.display()), "give the broker's directories")
            }
        }
    }

    /// One for each of the broker's directories, even if nothing changes there.
    pub fn into_renames(self) -> Vec<PlannedRenames> {
        self.directories.into_iter().map(|(_, renames)| renames).collect()
    }

    pub fn describe(&self, report: &mut Report) {
        let id = self.broker.id;
        let say = |lines: &mut Vec<String>, names: &[String], sentence: &str| {
            if !names.is_empty() {
                lines.push(format!("on broker {id}, {sentence}: {}", words::some_of(names, NAMED)));
            }
        };
        say(
            &mut report.actions,
            &self.restored,
            "put back these folders, without their indexes, which Kafka builds anew",
        );
        say(&mut report.actions, &self.with_new_epochs, "write leader-epoch-checkpoint anew from the batches");
        say(&mut report.actions, &self.with_new_ids, "write the topic's id into these folders, which have lost it");
        say(
            &mut report.losses,
            &self.displaced,
            "the messages in the present folders of these partitions are no longer served, but kept in -stray folders",
        );
        let warnings = &mut report.warnings;
        say(
            warnings,
            &self.unassigned,
            "the metadata does not give it these folders, so Kafka will set them aside or delete them. \
             `kraftlog recover topic` brings back a deleted topic",
        );
        say(warnings, &self.unreadable, "these folders cannot be read, so their partitions stay as they are");
        say(
            warnings,
            &self.ahead,
            "do not start it yet, because these partitions have had later elections than the metadata knows. Give a \
             newer copy, or give the brokers' disks to `kraftlog recover quorum`",
        );
        say(
            warnings,
            &self.going_back,
            "messages were written while it ran on older metadata, so a follower may not catch up before the next write",
        );
        say(
            warnings,
            &self.with_foreign_start,
            "log-start-offset-checkpoint has the start of another topic of the same name, and Kafka would delete the \
             messages before it. Set the offset to 0 in these lines",
        );
        if !self.restored.is_empty() && !self.broker.has_all_disks {
            warnings.push(format!(
                "if broker {id} has more log directories than these, give them all, or its server.properties: Kafka \
                 does not start if two of them hold the same partition"
            ));
        }
    }
}

/// A name under which a file stays for an undo, until Kafka deletes it as it loads the folder.
fn discarded(folder: &PartitionFolder, file: &str, tag: &str) -> PathBuf {
    Path::new(folder.name()).join(format!("{file}.kraftlog-{tag}.deleted"))
}
