//! One partition: its 44 bytes of state, the rules that change them, and a view that reads them.

use super::lists::{ListId, Lists};
use super::{Rejection, Topic};
use crate::record::metadata::{self, NO_LEADER, NO_LEADER_CHANGE, PartitionChange};
use crate::record::{NodeIds, Uuids};
use crate::wire::{LeaderEpoch, NodeId, PartitionEpoch, Uuid};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PartitionState {
    leader: NodeId,
    leader_epoch: LeaderEpoch,
    partition_epoch: PartitionEpoch,
    replicas: ListId,
    isr: ListId,
    adding: ListId,
    removing: ListId,
    eligible: ListId,
    last_known: ListId,
    directories: ListId,
    is_recovering: bool,
}

fn recovery_state(code: i8) -> Result<bool, Rejection> {
    match code {
        0 | 1 => Ok(code == 1),
        _ => Err(Rejection::UnknownCode { field: "leaderRecoveryState", code }),
    }
}

fn check_directories(replicas: usize, directories: usize) -> Result<(), Rejection> {
    if directories == 0 || directories == replicas {
        Ok(())
    } else {
        Err(Rejection::DirectoryCount { replicas, directories })
    }
}

impl PartitionState {
    pub fn new(record: &metadata::Partition<'_>, lists: &mut Lists) -> Result<Self, Rejection> {
        check_directories(record.replicas.len(), record.directories.len())?;
        let mut optional =
            |list: &Option<NodeIds<'_>>| list.as_ref().map_or(ListId::EMPTY, |list| lists.intern_brokers(list));
        Ok(Self {
            eligible: optional(&record.eligible_leader_replicas),
            last_known: optional(&record.last_known_elr),
            leader: record.leader,
            leader_epoch: record.leader_epoch,
            partition_epoch: record.partition_epoch,
            replicas: lists.intern_brokers(&record.replicas),
            isr: lists.intern_brokers(&record.isr),
            adding: lists.intern_brokers(&record.adding_replicas),
            removing: lists.intern_brokers(&record.removing_replicas),
            directories: lists.intern_directories(&record.directories),
            is_recovering: recovery_state(record.leader_recovery_state)?,
        })
    }

    /// Applies a change, or leaves the state as it was.
    #[inline(always)]
    pub fn merge(&mut self, change: &PartitionChange<'_>, lists: &mut Lists) -> Result<(), Rejection> {
        let recovery =
            (change.leader_recovery_state != -1).then(|| recovery_state(change.leader_recovery_state)).transpose()?;
        if change.replicas.is_some() || change.directories.is_some() {
            self.reassign(change.replicas.as_ref(), change.directories.as_ref(), lists)?;
        }
        lists.replace(&mut self.isr, &change.isr);
        lists.replace(&mut self.adding, &change.adding_replicas);
        lists.replace(&mut self.removing, &change.removing_replicas);
        lists.replace(&mut self.eligible, &change.eligible_leader_replicas);
        lists.replace(&mut self.last_known, &change.last_known_elr);
        if let Some(is_recovering) = recovery {
            self.is_recovering = is_recovering;
        }
        // Naming a leader bumps its epoch, even if it is none or the same one.
        if change.leader != NO_LEADER_CHANGE {
            self.leader = change.leader;
            self.leader_epoch = LeaderEpoch(self.leader_epoch.0.wrapping_add(1));
        }
        self.partition_epoch = self.next_partition_epoch();
        Ok(())
    }

    /// It wraps, as Java's integers do.
    #[inline(always)]
    fn next_partition_epoch(&self) -> PartitionEpoch {
        PartitionEpoch(self.partition_epoch.0.wrapping_add(1))
    }

    #[inline(never)]
    fn reassign(
        &mut self,
        replicas: Option<&NodeIds<'_>>,
        directories: Option<&Uuids<'_>>,
        lists: &mut Lists,
    ) -> Result<(), Rejection> {
        if let Some((replicas, directories)) = replicas.zip(directories) {
            check_directories(replicas.len(), directories.len())?;
        }
        let replicas = replicas.map_or(self.replicas, |list| lists.intern_brokers(list));
        let directories = directories.map_or(self.directories, |list| lists.intern_directories(list));
        check_directories(lists.brokers(replicas).len(), lists.directories(directories).len())?;
        (self.replicas, self.directories) = (replicas, directories);
        Ok(())
    }

    /// The state with both lists of eligible leaders cleared, or `None` if they are empty already.
    pub fn without_elr(self) -> Option<Self> {
        let cleared = Self { eligible: ListId::EMPTY, last_known: ListId::EMPTY, ..self };
        (cleared != self).then(|| Self { partition_epoch: self.next_partition_epoch(), ..cleared })
    }
}

/// A partition as it is at one moment.
#[derive(Clone, Copy)]
pub struct Partition<'a> {
    pub(crate) topic: &'a Topic,
    pub(crate) index: i32,
    pub(super) state: &'a PartitionState,
    pub(super) lists: &'a Lists,
}

macro_rules! broker_lists {
    ($($(#[$doc:meta])* $name:ident => $field:ident,)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(&self) -> &'a [NodeId] {
            self.lists.brokers(self.state.$field)
        }
    )*};
}

impl<'a> Partition<'a> {
    /// The name of its topic.
    pub fn topic_name(&self) -> &'a str {
        &self.topic.name
    }

    /// The id of its topic.
    pub fn topic_id(&self) -> Uuid {
        self.topic.id
    }

    /// Its number within the topic.
    pub fn index(&self) -> i32 {
        self.index
    }

    /// The leading broker, or -1 if the partition is offline.
    #[inline]
    pub fn leader(&self) -> NodeId {
        self.state.leader
    }

    /// Rises whenever a record names a leader.
    pub fn leader_epoch(&self) -> LeaderEpoch {
        self.state.leader_epoch
    }

    /// Rises with every change.
    pub fn partition_epoch(&self) -> PartitionEpoch {
        self.state.partition_epoch
    }

    /// Whether its leader was elected uncleanly and has not yet reported that it has recovered.
    pub fn is_recovering(&self) -> bool {
        self.state.is_recovering
    }

    broker_lists! {
        /// The assigned brokers, the preferred leader first.
        replicas => replicas,
        /// The replicas that are in sync.
        isr => isr,
        /// The replicas that a reassignment is adding.
        adding_replicas => adding,
        /// The replicas that a reassignment is removing.
        removing_replicas => removing,
        /// Replicas outside the ISR that hold all committed data (the ELR).
        eligible_leader_replicas => eligible,
        /// The last leader, while the partition has none.
        last_known_elr => last_known,
    }

    /// [`Self::replicas`] as integers.
    pub fn plain_replicas(&self) -> &'a [i32] {
        self.lists.plain_brokers(self.state.replicas)
    }

    /// [`Self::isr`] as integers.
    pub fn plain_isr(&self) -> &'a [i32] {
        self.lists.plain_brokers(self.state.isr)
    }

    /// The log directory of each replica, [`Uuid::ZERO`] where it is not known.
    pub fn directories(&self) -> impl Iterator<Item = Uuid> + use<'a> {
        let known = self.lists.directories(self.state.directories).iter().copied();
        known.chain(std::iter::repeat(Uuid::ZERO)).take(self.replicas().len())
    }

    /// Whether it has no leader.
    #[inline]
    pub fn is_offline(&self) -> bool {
        self.state.leader == NO_LEADER
    }

    /// Whether replicas are being added or removed.
    #[inline]
    pub fn is_reassigning(&self) -> bool {
        (self.state.adding, self.state.removing) != (ListId::EMPTY, ListId::EMPTY)
    }

    /// As Kafka counts it: a replica that a reassignment is adding is not expected to be in sync yet.
    #[inline]
    pub fn is_under_replicated(&self) -> bool {
        self.isr().len() + self.adding_replicas().len() < self.replicas().len()
    }

    /// Whether it refuses `acks=all` writes, given its topic's `min.insync.replicas`. Kafka caps that at the replica count.
    #[inline]
    pub fn is_under_min_isr(&self, min_isr: usize) -> bool {
        self.isr().len() < min_isr.min(self.replicas().len())
    }

    /// Whether it has the same replicas, in the same order, as another view from the same image.
    #[inline]
    pub(crate) fn has_replicas_of(&self, other: &Self) -> bool {
        self.state.replicas == other.state.replicas
    }
}

/// Such as `orders-3`.
impl std::fmt::Display for Partition<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{}", self.topic.name, self.index)
    }
}

impl std::fmt::Debug for Partition<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self} (leader {}, replicas {:?}, ISR {:?})", self.leader(), self.replicas(), self.isr())
    }
}
