//! A partition's 44 bytes of state, and the rules that change them.

use super::Rejection;
use super::lists::{ListId, Lists};
use crate::record::metadata::{self, NO_LEADER_CHANGE, PartitionChange};
use crate::record::{NodeIds, Uuids};
use crate::wire::{LeaderEpoch, NodeId, PartitionEpoch};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PartitionState {
    pub leader: NodeId,
    pub leader_epoch: LeaderEpoch,
    pub partition_epoch: PartitionEpoch,
    pub replicas: ListId,
    pub isr: ListId,
    pub adding: ListId,
    pub removing: ListId,
    pub eligible: ListId,
    pub last_known: ListId,
    pub directories: ListId,
    pub is_recovering: bool,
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
        let recovery = match change.leader_recovery_state {
            -1 => None,
            code => Some(recovery_state(code)?),
        };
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
    #[inline]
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
