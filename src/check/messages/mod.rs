//! Findings about the messages on the brokers' disks, held against the metadata that the brokers will get.

mod duplicates;
mod files;
mod listings;
mod missing;
mod new_directory;
mod older_metadata;
mod past;
mod retention;
mod scene;
mod set_aside;
mod strays;
mod truncation;

pub use self::scene::{Assumptions, Expected};
use self::scene::{Broker, Scene};
use super::folders::holds_data;
use super::verdict::Coverage;
use super::{Code, Finding, Severity};
use crate::copies::Survey;
use crate::disk::{BrokerDisks, Depth, FolderKind, Inventory, LeftOut};
use crate::files::ReadError;
use crate::source::{self, Node};
use crate::words::{self, SHOWN};

const FOLDERS: &str = "partition folders";

/// What was found on one node's disks, and how much of them was seen.
#[derive(Default)]
pub struct Judged {
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
}

/// The result has an item for each survey.
pub fn check(surveys: &[Survey<'_>], assumptions: &Assumptions<'_>) -> Result<Vec<Judged>, ReadError> {
    let mut judged: Vec<Judged> = surveys.iter().map(|_| Judged::default()).collect();
    let inventory = match inventory(surveys) {
        Ok(inventory) => inventory,
        Err(ReadError::MixedBrokers { .. }) => {
            judged.iter_mut().for_each(|node| node.coverage.miss(FOLDERS, "the disks are of different clusters"));
            return Ok(judged);
        }
        Err(error) => return Err(error),
    };
    let scene = assumptions.expected.as_ref().ok().map(|expected| Scene::new(&inventory, expected, assumptions));
    let scene = scene.transpose()?;
    for (survey, Judged { findings, coverage }) in surveys.iter().zip(&mut judged) {
        let node = survey.node;
        note_left_out(node, &inventory, coverage);
        let Some(broker) = Broker::of(survey, &inventory) else {
            if is_in_zookeeper_mode(node) {
                coverage.miss(FOLDERS, "the broker keeps its metadata in ZooKeeper");
            }
            continue;
        };
        files::check(&broker, assumptions.commands, findings);
        listings::check(&broker, findings);
        duplicates::check(&broker, assumptions, findings);
        let unread: Vec<&str> = broker.folders().filter(|it| it.log.is_none()).map(|it| it.name()).collect();
        if !unread.is_empty() {
            coverage.miss(&format!("the messages of {}", words::some_of(unread, SHOWN)), "they cannot be read here");
        }
        let Some(scene) = &scene else {
            coverage.miss(FOLDERS, assumptions.expected.as_ref().err().copied().unwrap_or_default());
            findings.extend(unjudged(&broker, assumptions));
            continue;
        };
        set_aside::check(scene, &broker, findings);
        // A running broker creates, cuts and deletes logs a moment after the metadata says so.
        coverage.add(FOLDERS, !node.log.is_running, "the broker is running");
        if !node.log.is_running {
            strays::check(scene, &broker, findings);
            missing::check(scene, &broker, findings, coverage);
            new_directory::check(scene, &broker, findings);
            truncation::check(scene, &broker, findings);
            older_metadata::check(scene, &broker, findings);
            retention::check(scene, &broker, findings);
            note_unseen_nodes(scene, &broker, coverage);
        }
    }
    Ok(judged)
}

/// Only of the directories that a broker in KRaft mode loads partitions from.
fn inventory(surveys: &[Survey<'_>]) -> Result<Inventory, ReadError> {
    let nodes: Vec<Node> = surveys.iter().map(|it| it.node).filter(|it| !is_in_zookeeper_mode(it)).cloned().collect();
    let mut inventory = source::inventory(&nodes, Depth::Ends)?;
    let mut unused = Vec::new();
    for survey in surveys.iter().filter(|survey| survey.node.config.is_some()) {
        let disks = survey.node.disks.iter().enumerate().filter(|(index, _)| !holds_data(survey, *index));
        unused.extend(disks.map(|(_, disk)| &disk.folder.path));
    }
    for BrokerDisks { directories, .. } in &mut inventory.brokers {
        directories.retain(|directory| !unused.contains(&&directory.path));
    }
    inventory.brokers.retain(|broker| !broker.directories.is_empty());
    Ok(inventory)
}

fn is_in_zookeeper_mode(node: &Node) -> bool {
    match &node.config {
        Some(config) => config.is_for_zookeeper(),
        None => node.partition.is_none() && node.meta().is_some_and(|meta| meta.version == 0),
    }
}

fn note_left_out(node: &Node, inventory: &Inventory, coverage: &mut Coverage) {
    for left_out in &inventory.left_out {
        let (path, why) = match left_out {
            LeftOut::UnknownBroker { path } => (path, "it is not known whose they are".into()),
            LeftOut::Repeated { path, kept } => (path, format!("{} is the same disk", kept.display())),
            LeftOut::Unreadable { path, reason, .. } => (path, reason.clone()),
        };
        if node.disks.iter().any(|disk| disk.folder.path == *path) {
            coverage.miss(&format!("the {FOLDERS} in {}", path.display()), &why);
        }
    }
}

fn note_unseen_nodes(scene: &Scene<'_>, broker: &Broker<'_>, coverage: &mut Coverage) {
    if scene.replicas_of(broker).any(|(set, _)| !set.unseen.is_empty()) {
        coverage.miss("the replicas on other brokers", "their disks were not all given");
    }
    if !scene.expected.is_a_voters {
        coverage.miss("the controllers' metadata", "only a broker's copy of it was given");
    }
}

fn unjudged(broker: &Broker<'_>, assumptions: &Assumptions<'_>) -> Option<Finding> {
    let live = broker.folders().filter(|folder| folder.kind != FolderKind::Future && scene::holds_messages(folder));
    let names: Vec<&str> = live.map(|folder| folder.name()).collect();
    let why = assumptions.expected.as_ref().err().filter(|_| !names.is_empty())?;
    let message = format!(
        "{} with messages cannot be held against the metadata, because {why}: {}",
        words::count(names.len(), "folder"),
        words::some_of(&names, SHOWN)
    );
    let finding = Finding::new(Code::UnjudgedFolders, message);
    Some(if broker.node.config.is_some() { finding } else { finding.severity(Severity::Note) })
}
