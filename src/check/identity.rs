//! Findings about whose directories these are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::commands::{add_controller, move_out, remove_controller};
use super::context::{Context, is_at_home};
use super::meta_file::{self, meta_path};
use super::{Code, Finding, Severity};
use crate::advice::CommandLine;
use crate::config::MetaProperties;
use crate::config::server::{BOOTSTRAP_SERVERS, VOTERS};
use crate::copies::Survey;
use crate::files::{Folder, ReadError};
use crate::log::names;
use crate::source::{Disk, Node};
use crate::state::Image;
use crate::words;

/// Adds the directories that a controller keeps no log in, but opens all the same.
pub fn with_idle_disks(node: &Node) -> Result<Node, ReadError> {
    let mut whole = node.clone();
    for path in node.config.iter().filter(|_| is_at_home(node)).flat_map(|config| config.idle_directories()) {
        let path = Path::new(path);
        whole.disks.push(if path.is_dir() { Disk::new(Folder::read(path)?) } else { Disk::missing(path.into()) });
    }
    Ok(whole)
}

pub fn check(context: &Context<'_>, survey: &Survey<'_>, findings: &mut Vec<Finding>) -> Result<(), ReadError> {
    let (node, image) = (survey.node, &context.latest.image);
    for disk in &node.disks {
        meta_file::check(context, survey, disk, findings)?;
    }
    let formatted: Vec<(&Disk, &MetaProperties)> =
        node.disks.iter().filter_map(|disk| Some((disk, disk.meta.as_ref()?))).collect();
    let configured_id = survey.settings().and_then(|settings| Some((settings.node_id()?, &*settings.path)));
    for (index, (disk, meta)) in formatted.iter().enumerate() {
        let (first_disk, first) = formatted[0];
        if let Some((own, other)) =
            meta.exact_cluster_id().zip(first.exact_cluster_id()).filter(|(own, other)| own != other)
        {
            findings.push(other_cluster([(disk, &own), (first_disk, &other)]));
        }
        let refusal = |code, message: String| Finding::new(code, message).file(&meta_path(disk)).refuses();
        let wanted = configured_id.or(first.node_id.zip(Some(&*first_disk.folder.path)));
        if let Some((own, (wanted, source))) = meta.node_id.zip(wanted).filter(|(own, (wanted, _))| own != wanted) {
            let message = format!("its node id is {own}, but {} says {wanted}", source.display());
            let hint = format!(
                "if this is node {own}, set node.id={own} in its configuration. If it is node {wanted}, look whether \
                 the wrong disk is mounted, or meta.properties was edited or copied. Do not format the disk"
            );
            findings.push(refusal(Code::NodeIdMismatch, message).hint(hint));
        }
        let mut refuse = |code, message| findings.push(refusal(code, message));
        let Some(id) = meta.directory_id else { continue };
        if id.is_reserved_directory() {
            refuse(Code::BadDirectoryId, format!("the directory id {id} is reserved"));
        } else if let Some((twin, _)) = formatted[..index].iter().find(|(_, other)| other.directory_id == Some(id)) {
            refuse(Code::BadDirectoryId, format!("{} has the same directory id, {id}", twin.folder.path.display()));
        }
    }
    findings.extend(node.disks.iter().skip(1).filter(|disk| disk.has_log()).map(|disk| misplaced_log(survey, disk)));
    findings.extend([no_log(node), voter_directory(survey), disk_of_another_broker(node, image)].into_iter().flatten());
    Ok(())
}

fn misplaced_log(survey: &Survey<'_>, disk: &Disk) -> Finding {
    let (expected, log) = (survey.node.path.display(), disk.folder.path.join(names::METADATA_PARTITION));
    let hint = if survey.reach().1.0 > 0 {
        let compare = CommandLine::kraftlog("compare").path(&survey.node.log.path).path(&log);
        format!("there are two logs, and `{compare}` says which is the best. If this is not, run `{}`", move_out(&log))
    } else {
        format!("keep this log, since {expected} has none: set metadata.log.dir={}", disk.folder.path.display())
    };
    Finding::new(Code::MisplacedLog, format!("the metadata log belongs in {expected}")).file(&log).refuses().hint(hint)
}

/// The disk that was formatted anew is the one to change, since the other holds the cluster's data.
fn other_cluster(disks: [(&Disk, &str); 2]) -> Finding {
    let [(disk, own), (first, other)] = disks;
    let message = format!("its cluster id is '{own}', but that of {} is '{other}'", first.folder.path.display());
    let finding = Finding::new(Code::ClusterIdMismatch, message).file(&meta_path(disk)).refuses();
    let (used, new) = disks.into_iter().partition::<Vec<_>, _>(|(disk, _)| disk.has_data());
    let ([(used, id)], [(new, _)]) = (&used[..], &new[..]) else { return finding };
    finding.hint(format!(
        "keep {}, which holds the partitions. If {} was formatted anew, give it cluster.id={id} and check again before \
         Kafka starts",
        used.folder.path.display(),
        new.folder.path.display()
    ))
}

/// The controller turns away a broker that brings a directory which another has registered.
fn disk_of_another_broker(node: &Node, image: &Image) -> Option<Finding> {
    let id = node.id().filter(|_| node.config.as_ref().is_none_or(|config| config.is_broker()))?;
    node.disks.iter().filter(|disk| disk.has_data()).find_map(|disk| {
        let directory = disk.meta.as_ref()?.directory_id?;
        let mut others = image.brokers.values().filter(|broker| broker.id() != id);
        let owner = others.find(|broker| broker.registration.log_dirs.iter().any(|it| it == directory))?.id();
        let message = format!("its node id is {id}, but the metadata knows this directory as that of broker {owner}");
        let hint = format!("if this is broker {owner}'s disk, set node.id back to {owner}, in the configuration too");
        Some(Finding::new(Code::NodeIdMismatch, message).file(&meta_path(disk)).refuses().hint(hint))
    })
}

fn no_log(node: &Node) -> Option<Finding> {
    let disk = node.disks.first().filter(|_| !node.disks.iter().any(Disk::has_log))?;
    let message = match disk.meta.as_ref()?.version {
        0 => "the directory belongs to a broker in ZooKeeper mode",
        _ if disk.has_data() => "the directory holds a broker's data, but no metadata log",
        _ => "the directory is formatted, but has no metadata log yet",
    };
    let finding = Finding::new(Code::NoMetadataLog, message).file(&disk.folder.path);
    Some(match &node.config {
        Some(config) if !config.is_for_zookeeper() => {
            finding.hint("if the node has run before, check that its metadata volume is mounted")
        }
        _ => finding,
    })
}

fn voter_directory(survey: &Survey<'_>) -> Option<Finding> {
    let (id, own) = survey.node.id().zip(survey.node.directory_id())?;
    let voter = survey.stored_voters.iter().flatten().find(|voter| voter.voter_id == id)?;
    // Upgrading a static quorum leaves the ids unset until each voter has reported its own.
    let stored = Some(voter.voter_directory_id).filter(|stored| *stored != own && !stored.is_reserved_directory())?;
    let message = format!("voter {id} has the directory id {stored}, but this directory has {own}");
    let finding = Finding::new(Code::VoterDirectoryMismatch, message).file(&meta_path(survey.node.disks.first()?));
    // With one or two voters, the others are no majority.
    if survey.voters().len() > 2 {
        let config = survey.settings().map_or(Path::new("CONTROLLER.properties"), |config| &config.path);
        let hint = format!(
            "start it, and while the others have a leader, run `{}` and then `{}`. If they can elect none, see \
             `kraftlog recover quorum`",
            remove_controller(id, stored),
            add_controller(config)
        );
        return Some(finding.starts("Kafka starts as an observer, so the quorum lacks this voter").hint(hint));
    }
    let hint = format!("if this directory holds that voter's log, set directory.id={stored} in its meta.properties");
    Some(
        finding
            .severity(Severity::Error)
            .starts("Kafka starts as an observer, and no leader is ever elected")
            .hint(hint),
    )
}

pub fn mixed_clusters(nodes: &[Node]) -> Option<Finding> {
    let mut clusters: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for node in nodes {
        if let Some(id) = node.meta().and_then(MetaProperties::exact_cluster_id) {
            clusters.entry(id).or_default().push(node.path.display());
        }
    }
    let described: Vec<String> =
        clusters.iter().map(|(id, paths)| format!("'{id}' ({})", words::some_of(paths, 3))).collect();
    let message = format!("the nodes have different cluster ids: {}", words::some_of(&described, 6));
    let finding = (described.len() > 1).then(|| Finding::new(Code::MixedClusters, message))?;
    let with_data = nodes.iter().filter(|node| node.disks.iter().any(Disk::has_data));
    let ids: BTreeSet<&str> = with_data.filter_map(Node::cluster_id).collect();
    Some(match ids.first() {
        Some(id) if ids.len() == 1 => finding.hint(format!(
            "the brokers' partitions belong to '{id}'. If these are meant to be one cluster, give the other nodes that \
             id, and check again before Kafka starts"
        )),
        _ => finding,
    })
}

/// A broker that is configured for the controllers of another cluster than its own, or `None`.
pub fn foreign_broker(broker: &Node, nodes: &[Node]) -> Option<Finding> {
    let config = broker.config.as_ref().filter(|config| config.is_broker() && !config.is_controller())?;
    let own = broker.meta()?.exact_cluster_id()?;
    let is_its_controller = |node: &&Node| {
        let Some(other) = node.config.as_ref().filter(|other| other.is_controller()) else { return false };
        [VOTERS, BOOTSTRAP_SERVERS].iter().all(|key| config.list(key) == other.list(key))
    };
    let theirs: BTreeSet<String> =
        nodes.iter().filter(is_its_controller).filter_map(|node| node.meta()?.exact_cluster_id()).collect();
    let other = theirs.first().filter(|_| !theirs.contains(&own))?;
    let message = format!("its cluster id is '{own}', but that of its controllers is '{other}'");
    let hint = if broker.disks.iter().any(Disk::has_data) {
        format!(
            "do not format this broker. If the controllers were formatted anew, `kraftlog recover quorum` builds them \
             for '{own}'. If this broker's meta.properties was edited, set cluster.id={other} there, and check again"
        )
    } else {
        format!("the broker holds no partition, so set cluster.id={other} in its meta.properties")
    };
    let finding = Finding::new(Code::ClusterIdMismatch, message).hint(hint).on(broker);
    Some(finding.unsure("those controllers turn the broker away, and it exits"))
}

/// Two copies of one directory have both ids in common, which is no fault.
pub fn shared(nodes: &[&Node], findings: &mut Vec<Finding>) {
    let (mut by_node, mut by_directory) = (BTreeMap::new(), BTreeMap::new());
    for node in nodes {
        if let Some(rival) = nodes.iter().find(|other| are_rivals(node, other)) {
            let message = format!("{} is configured as another node with the same node id", rival.path.display());
            let finding = Finding::new(Code::SharedIdentity, message).on(node);
            findings.push(
                finding.unsure("if both are started, the later broker exits; two such voters can split the quorum"),
            );
            continue;
        }
        if node.partition.is_none() {
            continue;
        }
        let Some((id, directory)) = node.id().zip(node.directory_id()) else { continue };
        let namesake: &Node = by_node.entry(id).or_insert(*node);
        let twin: &Node = by_directory.entry(directory).or_insert(*node);
        let message = if namesake.directory_id() != Some(directory) {
            format!("{} has the same node id, but another directory id", namesake.path.display())
        } else if twin.id() != Some(id) {
            format!("{} has the same directory id, {directory}", twin.label())
        } else {
            continue;
        };
        findings
            .push(Finding::new(Code::SharedIdentity, message).file(&node.path.join(names::META_PROPERTIES)).on(node));
    }
}

/// Whether two nodes have one id, and are no copies of each other.
fn are_rivals(node: &Node, other: &Node) -> bool {
    let Some((own, theirs)) = node.config.as_ref().zip(other.config.as_ref()) else { return false };
    let differ_in = |key| own.get(key) != theirs.get(key);
    node.id().is_some()
        && node.id() == other.id()
        && (node.directory_id() != other.directory_id() || differ_in("listeners") || differ_in("advertised.listeners"))
}

/// Nodes without a cluster id, such as copied files, count as part of the only cluster if there is just one.
pub fn by_cluster(nodes: &[Node]) -> Vec<Vec<&Node>> {
    let mut ids = nodes.iter().filter_map(Node::cluster_id);
    let only = ids.next().filter(|first| ids.all(|id| id == *first));
    let mut clusters: BTreeMap<Option<&str>, Vec<&Node>> = BTreeMap::new();
    for node in nodes {
        clusters.entry(node.cluster_id().or(only)).or_default().push(node);
    }
    clusters.into_values().collect()
}
