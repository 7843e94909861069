//! Folders in use that the metadata does not give the broker.

use super::scene::{Broker, Group, Groups, Scene, holds_messages, is_kept_elsewhere, is_served};
use crate::advice::CommandLine;
use crate::check::commands::{move_out, write_file};
use crate::check::{AtStart, Code, Finding, Severity};
use crate::disk::{CONSUMER_OFFSETS, FolderKind, FolderProblem, PartitionFolder};
use crate::log::names::PARTITION_METADATA;
use crate::query::replicas::{Replica, ReplicaSet, Standing};
use crate::release::{self, Behaviour};
use crate::words::{self, SHOWN};

/// Why a folder is a stray. Gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// The metadata lacks the topic or the partition, and shows no deletion.
    Forgotten,
    /// The replicas are on other brokers, and the log shows no move.
    Elsewhere,
    NoTopicId,
    /// It has no topic id, but another replica leads, from which the broker copies the messages again.
    NoTopicIdOnFollower,
    /// The replicas are on other brokers, and the log does not reach back to show why.
    PerhapsMoved,
    Empty,
    /// The log shows that the topic was deleted, or the replica moved away.
    Routine,
}

pub fn check(scene: &Scene<'_>, broker: &Broker<'_>, findings: &mut Vec<Finding>) {
    let mut groups = Groups::new();
    for (set, replica) in scene.replicas_of(broker) {
        let folder = replica.folder;
        if folder.kind == FolderKind::Live && !is_served(replica) && !has_unknown_id(folder) {
            let (cause, reason) = judge(scene, set, replica);
            groups.add(cause, folder, || format!("{} ({reason})", folder.name()));
        }
    }
    findings.extend(groups.each().map(|(cause, group)| finding(scene, broker, cause, &group)));
    findings.extend(
        scene.replicas_of(broker).filter_map(|(set, replica)| misnamed(scene, broker, set, replica)).take(SHOWN),
    );
}

/// A broker looks for a partition by the folder's name, whatever topic id is in it.
fn misnamed(scene: &Scene<'_>, broker: &Broker<'_>, set: &ReplicaSet<'_>, replica: &Replica<'_>) -> Option<Finding> {
    let (folder, topic) = (replica.folder, scene.image.topics.get(set.topic_id?)?);
    if !is_served(replica) || *folder.topic == *topic.name || !holds_messages(folder) {
        return None;
    }
    let right = folder.path.with_file_name(format!("{}-{}", topic.name, folder.partition));
    let message = format!("{} has the topic id of {}, but not its name", folder.name(), topic.name);
    let finding = Finding::new(Code::StrayPartition, message).file(&folder.path);
    if broker.folders().any(|other| other.path.file_name() == right.file_name()) {
        let hint = format!("if it is only a copy, move it out of the log directory: `{}`", move_out(&folder.path));
        return Some(finding.severity(Severity::Warning).starts("the broker does not serve this folder").hint(hint));
    }
    let rename = CommandLine::new("mv -i").path(&folder.path).path(right);
    let finding =
        finding.predict(AtStart::Loses, "the broker creates the partition empty, and does not serve this folder");
    Some(finding.hint(format!("before the broker starts, run `{rename}`")))
}

/// A `partition.metadata` that is malformed has a finding of its own, and one that was not read may be right.
fn has_unknown_id(folder: &PartitionFolder) -> bool {
    let is_about_id =
        |it: &FolderProblem| matches!(it, FolderProblem::BadSideFile { file, .. } if file == PARTITION_METADATA);
    folder.topic_id.is_none() && (folder.log.is_none() || folder.problems.iter().any(is_about_id))
}

fn judge(scene: &Scene<'_>, set: &ReplicaSet<'_>, replica: &Replica<'_>) -> (Cause, String) {
    let folder = replica.folder;
    let (cause, reason) = match (scene.partition(set), replica.standing) {
        (None, _) if scene.past.was_deleted(set.topic_id) => return (Cause::Routine, "the topic was deleted".into()),
        (None, Standing::NoSuchTopic) => (Cause::Forgotten, "no such topic".into()),
        (None, Standing::OtherTopicId) => (Cause::Forgotten, "the topic has another id now".into()),
        (None, _) => (Cause::Forgotten, "no such partition".into()),
        (Some(partition), _) if partition.replicas().contains(&folder.broker) => {
            let may_lead = scene.next_leaders(&partition).contains(&folder.broker);
            let is_safe = !may_lead && (is_kept_elsewhere(set, folder) || !set.unseen.is_empty());
            let reason = format!("it has no {PARTITION_METADATA} with the topic id {}", partition.topic_id());
            (if is_safe { Cause::NoTopicIdOnFollower } else { Cause::NoTopicId }, reason)
        }
        (Some(partition), _) => {
            // A move that an edit made copies no message.
            let may_be_copied = !set.unseen.is_empty() || is_kept_elsewhere(set, folder) || !holds_messages(folder);
            if may_be_copied && scene.past.was_moved_away(&partition, folder.broker) {
                return (Cause::Routine, "the replica was moved away".into());
            }
            let may_be_old = scene.past.is_partial && scene.image.brokers.contains_key(&folder.broker);
            let reason = format!("assigned to broker {}", words::join(partition.replicas(), ", "));
            (if may_be_copied && may_be_old { Cause::PerhapsMoved } else { Cause::Elsewhere }, reason)
        }
    };
    // Groups are spread over the partitions by their count, so even an empty one matters.
    let changes_count = folder.topic == CONSUMER_OFFSETS && cause == Cause::Forgotten;
    (if holds_messages(folder) || changes_count { cause } else { Cause::Empty }, reason)
}

fn finding(scene: &Scene<'_>, broker: &Broker<'_>, cause: Cause, group: &Group<'_>) -> Finding {
    let message = format!("{}: {}", words::count(group.names.count, "stray partition"), group.names);
    let finding = Finding::new(Code::StrayPartition, message).file(group.path());
    let releases = scene.assumptions.releases(broker.id);
    let deletes = Behaviour::DeletesStrays.holds_on(&releases);
    let action = match deletes {
        Some(true) => format!("Kafka {} deletes these folders", release::describe(&releases)),
        Some(false) => "the broker renames these folders to -stray".into(),
        None => format!(
            "Kafka {} deletes these folders, and later releases rename them to -stray",
            release::describe(&Behaviour::DeletesStrays.releases())
        ),
    };
    let mut loss = format!("{action}, so their messages are no longer served");
    if group.folders.iter().any(|folder| folder.topic == CONSUMER_OFFSETS) {
        loss += ", and consumer groups lose their offsets";
    }
    let recover = scene.commands.recover_quorum();
    match cause {
        Cause::Forgotten => {
            let doubt = if scene.past.is_partial { " (the log no longer reaches back to show a deletion)" } else { "" };
            finding.predict(AtStart::Loses, loss).hint(format!(
                "do not start the broker. If the metadata has lost these topics, `{recover}` rebuilds it with them; \
                 add every other broker's disks. If they are no longer wanted{doubt}, move the folders out of the log \
                 directories"
            ))
        }
        Cause::Elsewhere => finding.predict(AtStart::Loses, loss).hint(format!(
            "do not start the broker. If its node.id was changed to {}, change it back, also in meta.properties. If \
             the folders came from another broker, move them back. If the metadata is wrong, `{recover}` gives the partitions to the brokers that hold them",
            broker.id
        )),
        Cause::NoTopicId | Cause::NoTopicIdOnFollower => {
            let finding = finding.hint(restore_topic_id(scene, group));
            match (cause, deletes) {
                // These releases give the folder the id of the topic with its name.
                (_, Some(true)) => {
                    finding.severity(Severity::Warning).starts("the broker logs an error, and keeps them")
                }
                (Cause::NoTopicId, _) => finding.predict(
                    AtStart::Loses,
                    "the broker renames these folders to -stray, and serves the partitions empty",
                ),
                _ => finding.severity(Severity::Warning).starts(format!("{action}, and copies them from the leader")),
            }
        }
        Cause::PerhapsMoved => finding.severity(Severity::Warning).unsure(loss).hint(
            "the log no longer reaches back to show a move. If you made none, copy the folders away before the broker \
             starts",
        ),
        Cause::Empty => finding
            .severity(Severity::Warning)
            .starts(format!("{action}; they hold no message"))
            .hint("if these partitions should exist, the metadata has lost records; check all nodes together"),
        Cause::Routine => finding
            .severity(Severity::Note)
            .starts(format!("{action}, as the log asks"))
            .hint("if that was a mistake, copy the folders away before the broker starts"),
    }
}

fn restore_topic_id(scene: &Scene<'_>, group: &Group<'_>) -> String {
    let first = group.folders[0];
    let id = scene.image.topics.named(&first.topic).map(|topic| topic.id).unwrap_or_default();
    let command = write_file(["version: 0".into(), format!("topic_id: {id}")], &first.path.join(PARTITION_METADATA));
    let others = if group.folders.len() > 1 { ", and the same for the others, each with its topic's id" } else { "" };
    format!("before the broker starts, run `{command}`{others}")
}
