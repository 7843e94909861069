//! The calls of kafka-topics.sh and kafka-reassign-partitions.sh.

use super::{Script, survives_trimming, tool};
use crate::advice::CommandLine;
use crate::export::changes::Growth;
use crate::export::reassignment;
use crate::record::codes::TOPIC_CONFIG;
use crate::record::secret::is_secret_config;
use crate::state::{Partition, Topic};
use crate::words;

/// Linux allows 128 KiB for one argument.
const ARGUMENT_BYTES: usize = 100_000;

impl<'a> Script<'_, 'a> {
    pub(super) fn topics(&mut self) {
        let changes = self.changes;
        self.begin("Topics");
        for (name, topic) in &changes.new_topics {
            let command = tool("kafka-topics.sh").fixed("--create --if-not-exists").option("--topic", name);
            let mut command = match self.assignment(topic, None) {
                Some(assignment) => command.option("--replica-assignment", assignment),
                None => {
                    let replicas = self.partitions_of(topic).next().map_or(1, |first| first.target_replicas().count());
                    command.option("--partitions", topic.partition_count()).option("--replication-factor", replicas)
                }
            };
            for (key, value) in changes.configs.get(&(TOPIC_CONFIG, *name)).into_iter().flatten() {
                if let Some(value) = value.filter(|value| fits_creation(key, value)) {
                    command = command.option("--config", format!("{key}={value}"));
                }
            }
            self.call(&command);
        }
        for Growth { present, goal } in changes.grown_topics.values() {
            let mut command = matching(goal, "--alter").option("--partitions", goal.partition_count());
            if let Some(assignment) = self.assignment(goal, Some(present)) {
                command = command.option("--replica-assignment", assignment);
            }
            self.call(&command);
        }
    }

    pub(super) fn moves(&mut self) {
        let changes = self.changes;
        let mut goals: Vec<Partition<'a>> = changes.moves.iter().map(|it| it.goal).collect();
        if self.places_replicas {
            let created = changes.new_topics.values().map(|topic| (*topic, None));
            let grown = changes.grown_topics.values().map(|growth| (growth.goal, Some(growth.present)));
            for (topic, present) in created.chain(grown) {
                let added = self.partitions_of(topic).skip(present.map_or(0, Topic::partition_count));
                if self.assignment(topic, present).is_some() {
                    self.brokers.extend(added.flat_map(|partition| partition.target_replicas()));
                } else {
                    goals.extend(added);
                }
            }
        }
        self.brokers.extend(goals.iter().flat_map(Partition::target_replicas));

        const FILE: &str = "--reassignment-json-file";
        let reassign = || tool("kafka-reassign-partitions.sh");
        let under_way: Vec<_> =
            changes.moves.iter().filter_map(|it| it.present).filter(Partition::is_reassigning).collect();
        if !under_way.is_empty() {
            // Kafka keeps the first move's list of replicas to add, and may then wait for them for ever.
            self.begin("These partitions are being moved. That must stop before another move begins.");
            let cancel = reassign().fixed("--cancel --preserve-throttles");
            self.call_with_file(cancel, FILE, &reassignment::document(under_way));
        }
        if !goals.is_empty() {
            self.begin("Replicas. Kafka copies the messages in the background; add --throttle to limit its speed.");
            self.call_with_file(reassign().fixed("--execute --additional"), FILE, &reassignment::document(goals));
        }
    }

    pub(super) fn deletions(&mut self) {
        self.begin("To delete a topic and all its messages, remove the # before its line.");
        for topic in &self.changes.surplus_topics {
            self.suggest(&matching(topic, "--delete"));
        }
    }

    fn partitions_of(&self, topic: &'a Topic) -> impl Iterator<Item = Partition<'a>> + use<'a> {
        self.changes.request.goal.topics.partitions_of(topic)
    }

    /// `None` if Kafka is to choose the brokers. It takes only lists of one length, so others need a move afterwards.
    fn assignment(&self, topic: &'a Topic, present: Option<&'a Topic>) -> Option<String> {
        let length = self.partitions_of(topic).next()?.target_replicas().count();
        let mut existing = present.into_iter().flat_map(|it| self.changes.request.present.topics.partitions_of(it));
        let is_even = self.partitions_of(topic).all(|it| it.target_replicas().count() == length)
            && existing.all(|it| it.replicas().len() == length);
        if !self.places_replicas || !is_even {
            return None;
        }
        let lists = words::join(self.partitions_of(topic).map(|it| words::join(it.target_replicas(), ":")), ",");
        (lists.len() <= ARGUMENT_BYTES).then_some(lists)
    }
}

/// Whether `--create --config` can set it. A secret stays off the command line, which other users can see.
pub(super) fn fits_creation(key: &str, value: &str) -> bool {
    let is_plain = |text: &str| survives_trimming(text) && !text.contains('=');
    is_plain(key) && is_plain(value) && !is_secret_config(TOPIC_CONFIG, key, value)
}

/// Except with `--create`, `--topic` is a regular expression, in which `a.b` would match `a-b` too.
fn matching(topic: &Topic, action: &'static str) -> CommandLine {
    let spell = |character: char| match character {
        '.' => r"\.".to_owned(),
        _ if character.is_ascii_alphanumeric() || "_-".contains(character) => character.to_string(),
        _ => format!(r"\x{{{:x}}}", u32::from(character)),
    };
    tool("kafka-topics.sh").fixed(action).option("--topic", topic.name.chars().map(spell).collect::<String>())
}
