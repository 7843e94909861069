//! How many partitions each broker leads and holds.

use foldhash::HashMap;

use crate::state::{Change, Entity, Image, Partition};
use crate::wire::NodeId;

#[derive(Debug, Clone, Default)]
pub struct Load {
    leaders: HashMap<NodeId, i64>,
    replicas: HashMap<NodeId, i64>,
}

impl Load {
    pub fn of(image: &Image) -> Self {
        let mut load = Self::default();
        image.topics.partitions().for_each(|partition| load.count(&partition, 1));
        load
    }

    /// Keeps the counts in step with a replay.
    #[inline(always)]
    pub fn follow(&mut self, change: &Change<'_>) {
        match change {
            Change::Updated { before: Entity::Partition(before), after: Entity::Partition(after) }
                if before.leader() != after.leader() || !before.has_replicas_of(after) =>
            {
                self.count(before, -1);
                self.count(after, 1);
            }
            Change::Added(Entity::Partition(added)) => self.count(added, 1),
            Change::Removed(Entity::Partition(removed)) => self.count(removed, -1),
            _ => {}
        }
    }

    pub fn leaders(&self, broker: NodeId) -> i64 {
        self.leaders.get(&broker).copied().unwrap_or(0)
    }

    pub fn replicas(&self, broker: NodeId) -> i64 {
        self.replicas.get(&broker).copied().unwrap_or(0)
    }

    fn count(&mut self, partition: &Partition<'_>, step: i64) {
        *self.leaders.entry(partition.leader()).or_default() += step;
        partition.replicas().iter().for_each(|replica| *self.replicas.entry(*replica).or_default() += step);
    }
}
