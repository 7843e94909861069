//! `-stray` and `-delete` folders that still hold messages.

use super::scene::{Broker, Group, Groups, Scene, holds_messages, is_kept_elsewhere};
use crate::advice::CommandLine;
use crate::check::commands::sources_of;
use crate::check::{AtStart, Code, Finding, Severity};
use crate::disk::{FolderKind, PartitionFolder};
use crate::query::replicas::ReplicaSet;
use crate::words;

/// What the metadata says of the folder's partition. Gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// The broker may lead it, without this folder's messages.
    MayLead,
    /// The broker follows it, and no replica that was given has these messages.
    Follows,
    /// The metadata lacks it or has it on other brokers, and the log does not show why.
    Forgotten,
    Deleted,
    /// A replica in use has the messages, or the log shows that they were moved.
    Spare,
}

pub fn check(scene: &Scene<'_>, broker: &Broker<'_>, findings: &mut Vec<Finding>) {
    let mut groups = Groups::new();
    for (set, replica) in scene.replicas_of(broker) {
        let folder = replica.folder;
        if matches!(folder.kind, FolderKind::Stray | FolderKind::Delete) && holds_messages(folder) {
            groups.add((judge(scene, set, folder), folder.kind), folder, || folder.name().to_owned());
        }
    }
    findings.extend(groups.each().map(|((cause, kind), group)| finding(scene, broker, cause, kind, &group)));
}

fn judge(scene: &Scene<'_>, set: &ReplicaSet<'_>, folder: &PartitionFolder) -> Cause {
    let Some(partition) = scene.partition(set) else {
        return if scene.past.was_deleted(set.topic_id) { Cause::Deleted } else { Cause::Forgotten };
    };
    let was_moved = scene.past.was_moved_away(&partition, folder.broker) && !set.unseen.is_empty();
    if was_moved || is_kept_elsewhere(set, folder) {
        Cause::Spare
    } else if scene.next_leaders(&partition).contains(&folder.broker) {
        Cause::MayLead
    } else if partition.replicas().contains(&folder.broker) {
        Cause::Follows
    } else {
        Cause::Forgotten
    }
}

fn finding(scene: &Scene<'_>, broker: &Broker<'_>, cause: Cause, kind: FolderKind, group: &Group<'_>) -> Finding {
    let size = words::size(group.folders.iter().map(|folder| folder.bytes).sum());
    let folders = words::count(group.names.count, &format!("-{} folder", kind.name()));
    let why = match cause {
        Cause::MayLead | Cause::Follows => "of partitions that the metadata gives this broker",
        Cause::Forgotten => "that the metadata does not give this broker",
        Cause::Deleted => "of deleted topics",
        Cause::Spare => "that other replicas have too",
    };
    let message = format!("{folders} with {size} of messages {why}: {}", group.names);
    let finding = Finding::new(Code::SetAsideFolder, message).file(group.path());
    let is_deleted = kind == FolderKind::Delete;
    let action = if is_deleted { "the broker deletes them" } else { "the broker keeps them, but does not serve them" };
    let finding = match cause {
        Cause::Spare => finding.severity(Severity::Note).starts(action),
        Cause::MayLead => {
            let text = format!("{action}, and may lead these partitions without their messages");
            finding.severity(Severity::Error).predict(AtStart::Loses, text)
        }
        // A log that has lost its start cannot show that the deletion was not meant.
        Cause::Forgotten if is_deleted && scene.past.is_partial => finding.unsure(action),
        Cause::Follows | Cause::Forgotten if is_deleted => {
            finding.severity(Severity::Error).predict(AtStart::Loses, action)
        }
        Cause::Follows | Cause::Forgotten | Cause::Deleted => finding.starts(action),
    };
    let when = if broker.node.log.is_running { "stop the broker; then" } else { "before the broker starts," };
    let put_back = CommandLine::kraftlog("recover folders").sources(sources_of(broker.node));
    finding.hint(match (cause, scene.expected.node) {
        (Cause::Spare, _) => "delete them if you need the space".into(),
        (Cause::MayLead | Cause::Follows, Some(metadata)) => {
            let command = put_back.path_option("--metadata", sources_of(metadata)[0]);
            format!("{when} `{command}` puts them back. Do not rename them by hand")
        }
        (Cause::Deleted, _) => {
            let topic = &group.folders[0].topic;
            let command = scene.commands.edit_all(CommandLine::kraftlog("recover topic").operand(topic));
            format!("if the deletion was a mistake, {when} `{command}` brings a topic back")
        }
        _ => format!(
            "if the messages are wanted, {when} `{}` rebuilds the metadata with them, and `{}` puts them back",
            scene.commands.recover_quorum(),
            put_back.fixed("--metadata NEW")
        ),
    })
}
