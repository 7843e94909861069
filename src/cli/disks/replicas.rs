//! `kraftlog replicas`.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::problems::{self, DepthArgs};
use crate::advice::{Advice, CommandLine};
use crate::check::pair_configs;
use crate::cli::args::{ListOutputArgs, POINT_HELP, SOURCE_VARIABLE, SelectorArgs, choose_node, find_nodes, point};
use crate::cli::connection::ConnectionArgs;
use crate::cli::progress::Progress;
use crate::cli::{Console, Failure, Outcome};
use crate::disk::{Inventory, LeftOut};
use crate::edit::EditError;
use crate::edit::salvage::{self, Salvage};
use crate::log::Point;
use crate::query::replicas::{Replica, ReplicaSet, compare_where};
use crate::render::{Listing, Presentation, replicas};
use crate::source::{self, Node, OpenOptions};
use crate::state::{Replay, Selector};
use crate::wire::NodeId;
use crate::words;

/// How many partitions a message names.
const NAMED: usize = 6;

/// Compare each partition's folders on the brokers' disks with each other, and with the metadata
///
/// It says which replica is the best, and at which offset the replicas start to differ. For each replica it says how
/// many offsets would be lost if that one became the leader. All offsets here are those of messages in the partition.
/// END is the offset that the next message would get. It works without any metadata, and on running brokers.
///
/// The exit status is 1 if a folder is damaged, or holds messages that the leader does not have.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog replicas broker-11.tar.gz broker-12.tar.gz controller-1.tar.gz --trouble
  kraftlog replicas /etc/kafka/server.properties --topic orders -o json
  kraftlog replicas /etc/kafka/server.properties broker-12.tar.gz --salvage /var/tmp/saved")]
pub struct Replicas {
    /// Each broker's log directories, server.properties or bundle, or folders or archives of these. Add a controller's
    /// for the metadata
    #[arg(value_name = "SOURCE", env = SOURCE_VARIABLE, default_value = ".", hide_env_values = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    #[command(flatten)]
    connection: ConnectionArgs,

    /// Whose copy of the metadata to use [default: the most advanced copy]
    #[arg(long, value_name = "ID|PATH")]
    node: Option<String>,

    /// The point in the metadata log whose state to use [default: end]
    #[arg(long, value_name = "POINT", value_parser = point, long_help = format!("The point in the metadata log whose state to use [default: end]\n\n{POINT_HELP}"))]
    at: Option<Point>,

    /// Use no metadata, and compare each replica with the best one
    #[arg(long, conflicts_with_all = ["node", "at"])]
    no_metadata: bool,

    /// Compare as if this broker had been elected to lead every partition that it has
    #[arg(long, value_name = "ID")]
    if_elected: Option<NodeId>,

    /// Only the partitions in trouble: their replicas differ, are damaged, were set aside by Kafka, or do not fit the
    /// metadata
    #[arg(long)]
    trouble: bool,

    /// Save the messages that Kafka would delete from the listed replicas. They are written as segments into this
    /// directory
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    salvage: Option<PathBuf>,

    #[command(flatten)]
    depth: DepthArgs,

    #[command(flatten)]
    selector: SelectorArgs,

    #[command(flatten)]
    output: ListOutputArgs,
}

/// A replica that is listed, with its partition.
type Listed<'s, 'a> = (&'s ReplicaSet<'a>, &'s Replica<'a>);

impl Replicas {
    pub fn run(self, console: &mut Console) -> Outcome {
        let (look, selector) = (self.output.presentation(console), self.selector.selector());
        let nodes = pair_configs(find_nodes(&self.sources, OpenOptions::default(), &self.connection, console)?);
        let inventory = self.inventory(&nodes, console)?;
        let replay = self.metadata(nodes, &inventory, &selector, &look, console)?;

        let image = replay.as_ref().map(Replay::image);
        let is_selected =
            |topic: &str, id: Option<_>, index| selector.covers_index(topic, id.unwrap_or_default(), index);
        let mut sets = compare_where(&inventory, image, is_selected);
        if let Some(leader) = self.if_elected {
            sets.iter_mut().for_each(|set| set.suppose_leader(leader));
        }
        sets.retain(|set| !self.trouble || set.has_trouble());
        let every_replica = sets.iter().flat_map(|set| set.replicas.iter().map(move |replica| (set, replica)));
        let listed: Vec<Listed> =
            every_replica.filter(|(_, replica)| selector.covers_broker(replica.folder.broker)).collect();

        // Saving comes first, so that a reader who closes the pipe early does not cut it short.
        if let Some(into) = &self.salvage {
            save(&listed, &inventory, into, console)?;
        }
        self.list(&listed, &look, console)?;
        if let Some(replay) = &replay {
            console.report_replay(replay);
        }
        report_gaps(&sets, console);
        let folders = listed.iter().map(|(_, replica)| replica.folder);
        problems::report(
            folders.flat_map(|it| it.problems.iter().map(|problem| (it.path.as_path(), problem))),
            console,
        );
        if self.salvage.is_none() {
            report_divergence(&listed, console);
        }
        Ok(())
    }

    fn inventory(&self, nodes: &[Node], console: &mut Console) -> Outcome<Inventory> {
        let progress = Progress::spinner("reading the partition folders");
        let inventory = source::inventory(nodes, self.depth.depth())?;
        drop(progress);
        for left_out in &inventory.left_out {
            match left_out {
                LeftOut::Repeated { .. } => console.warn(left_out),
                LeftOut::UnknownBroker { .. } | LeftOut::Unreadable { .. } => console.error(left_out),
            }
        }
        for disk in nodes.iter().flat_map(|node| &node.disks).filter(|disk| !disk.exists) {
            console.error(format!("{} is in a configuration, but does not exist", disk.folder.path.display()));
        }
        for directory in inventory.directories() {
            for (file, reason) in &directory.checkpoints.faults {
                console.warn(format!("{} cannot be used: {reason}", directory.path.join(file.name()).display()));
            }
        }
        if inventory.is_empty() {
            return Err(Failure::new(
                "the source holds no broker's disk",
                "give each broker's server.properties, its log directories, or a bundle of it",
            ));
        }
        if let Some(id) = self.if_elected.filter(|id| inventory.broker(*id).is_none()) {
            return Err(Failure::new(
                format!("no disk of broker {id} was given"),
                "give its bundle or its directories",
            ));
        }
        Ok(inventory)
    }

    /// The state in the best copy of the brokers' own cluster, if there is one.
    fn metadata(
        &self,
        mut nodes: Vec<Node>,
        inventory: &Inventory,
        selector: &Selector,
        look: &Presentation,
        console: &mut Console,
    ) -> Outcome<Option<Replay>> {
        if self.no_metadata {
            return Ok(None);
        }
        nodes.retain(|node| node.log.size() > 0 || !node.log.snapshots.is_empty());
        let is_foreign = |node: &mut Node| node.cluster_id().zip(inventory.cluster_id()).is_some_and(|(a, b)| a != b);
        for node in nodes.extract_if(.., is_foreign) {
            console
                .warn(format!("{} has another cluster id than the brokers, so its metadata is not used", node.label()));
        }
        let is_asked_for = self.node.is_some() || self.at.is_some();
        if nodes.is_empty() && is_asked_for {
            return Err(Failure::new(
                "the source holds no metadata log",
                "leave out --node and --at, or add a controller",
            ));
        }
        if nodes.is_empty() {
            console.note("there is no metadata, so each replica is compared with the best one");
            return Ok(None);
        }
        let replay = choose_node(nodes, self.node.as_deref(), console).and_then(|node| {
            let offset = self.at.unwrap_or(Point::END).state_offset(&node.log, &look.clock.zone)?;
            Ok(Replay::at(&node.log, offset, selector.focus())?)
        });
        console.stop_watching();
        match replay {
            Err(Failure::Error { message, .. }) if !is_asked_for => {
                console.error(format!("{message}; what follows uses no metadata"));
                Ok(None)
            }
            replay => replay.map(Some),
        }
    }

    fn list(&self, listed: &[Listed], look: &Presentation, console: &mut Console) -> Outcome {
        let mut first_ids = HashMap::new();
        let mut shared_names = BTreeSet::new();
        for (set, _) in listed {
            if *first_ids.entry(set.topic).or_insert(set.topic_id) != set.topic_id {
                shared_names.insert(set.topic);
            }
        }
        let mut listing = Listing::new(replicas::COLUMNS, look);
        for (set, replica) in listed {
            let line = || replicas::line(set, replica, shared_names.contains(set.topic));
            listing.push(console, || replicas::row(set, replica), line)?;
        }
        console.finish(listing, look, if self.trouble { "no partition in trouble" } else { "no partition folders" })
    }
}

fn report_divergence(listed: &[Listed], console: &mut Console) {
    const ERRORS_NAMED: usize = 20;
    let diverged: Vec<&Listed> = listed.iter().filter(|(_, replica)| replica.diverges_at.is_some()).collect();
    for sentence in diverged.iter().take(ERRORS_NAMED).filter_map(|(set, replica)| replicas::divergence(set, replica)) {
        console.error(sentence);
    }
    if diverged.len() > ERRORS_NAMED {
        console.error(format!("in all, {} have diverged", words::count(diverged.len(), "replica")));
    }
    if listed.iter().any(|(_, replica)| replica.doomed_from().is_some()) {
        console.hint(
            "Kafka deletes such messages as soon as their broker runs with that leader; to save them first, run \
                 this command on that broker with --salvage DIR",
        );
    }
}

/// Says what the comparison could not see, or where the metadata does not fit the disks.
fn report_gaps(sets: &[ReplicaSet<'_>], console: &mut Console) {
    let name = |set: &ReplicaSet<'_>| format!("{}-{}", set.topic, set.partition);
    let unseen: BTreeSet<NodeId> = sets.iter().flat_map(|set| set.unseen.iter().copied()).collect();
    if !unseen.is_empty() {
        let brokers =
            format!("{} {}", if unseen.len() == 1 { "broker" } else { "brokers" }, words::some_of(&unseen, 12));
        console
            .warn(format!("some replicas are on disks of {brokers} that were not given, and may be better than these"));
    }
    let lacking: BTreeSet<NodeId> = sets.iter().flat_map(|set| set.lacking.iter().copied()).collect();
    for broker in lacking {
        let partitions = words::some_of(sets.iter().filter(|set| set.lacking.contains(&broker)).map(name), NAMED);
        console
            .warn(format!("the metadata gives broker {broker} replicas for which it has no live folder: {partitions}"));
    }
    let ahead = words::some_of(sets.iter().filter(|set| set.is_ahead_of_metadata).map(name), NAMED);
    if !ahead.is_empty() {
        console.warn(format!("the metadata is older than the disks, which have higher leader epochs for {ahead}"));
    }
}

/// A replica whose messages cannot be read is an error, and the rest go on.
fn save(listed: &[Listed], inventory: &Inventory, into: &Path, console: &mut Console) -> Outcome {
    let replicas: Vec<&Replica<'_>> = listed.iter().map(|(_, replica)| *replica).collect();
    let work = salvage::plan(&replicas, inventory, into)?;
    if work.is_empty() {
        console.note("Kafka would cut no message from these replicas, so nothing was saved");
    }
    let mut hints = BTreeSet::new();
    let mut example = None;
    for salvage in &work {
        let Salvage { folder, destination, .. } = salvage;
        let replica = format!("{} on broker {}", folder.name(), folder.broker);
        match salvage.run() {
            Ok(Some(offsets)) => {
                console.mark_written();
                console.note(format!(
                    "saved {} of {replica} in {}",
                    words::partition_offsets(&offsets),
                    destination.display()
                ));
                example.get_or_insert_with(|| destination.join(format!("{:020}.log", offsets.start)));
            }
            Ok(None) => console.note(format!("{replica} has no batch left to save")),
            Err(EditError::Storage(error)) => {
                console.error(format!("{replica} was not saved: {error}"));
                hints.insert(error.hint());
            }
            Err(error) => {
                return Err(Failure::new(error, "give --salvage a directory with room that this user can write"));
            }
        }
    }
    hints.into_iter().for_each(|hint| console.hint(hint));
    if let Some(segment) = example {
        let command = CommandLine::kraftlog("dump-log").fixed("--print-data-log").path_option("--files", &segment);
        console.hint(format!("`{command}` prints the messages"));
    }
    Ok(())
}
