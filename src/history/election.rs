//! How a partition's new leader was chosen, which says whether writes may have been lost.

use crate::state::Partition;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Election {
    /// From the ISR, because the leader had to go or there was none.
    Clean,
    /// The first replica took over from a leader that stays in sync.
    Preferred,
    /// A move ended and took the leader away.
    Reassignment,
    /// From the eligible leader replicas, which hold all committed data.
    Eligible,
    /// The last leader came back after a crash. Only its unflushed tail is at risk.
    LastKnown,
    /// A replica that was out of sync.
    Unclean,
}

impl Election {
    /// `None` unless the leader changes to a broker.
    #[inline]
    pub fn between(before: &Partition<'_>, after: &Partition<'_>) -> Option<Self> {
        let leader = after.leader();
        if after.is_offline() || leader == before.leader() {
            return None;
        }
        let old_leader_was_moved = !before.is_offline() && !after.replicas().contains(&before.leader());
        // A cancelled move drops what it was adding, and can install a stale replica without the unclean flag.
        let move_completes = || {
            before.is_reassigning()
                && !after.is_reassigning()
                && before.adding_replicas().iter().all(|added| after.replicas().contains(added))
        };
        Some(if before.isr().contains(&leader) {
            let is_preferred = after.replicas().first() == Some(&leader) && after.isr().contains(&before.leader());
            match (old_leader_was_moved, is_preferred) {
                (true, _) => Self::Reassignment,
                (false, true) => Self::Preferred,
                (false, false) => Self::Clean,
            }
        } else if before.eligible_leader_replicas().contains(&leader) {
            Self::Eligible
        } else if !after.is_recovering() && move_completes() {
            Self::Reassignment
        } else if after.is_recovering() && before.last_known_elr().contains(&leader) {
            Self::LastKnown
        } else {
            Self::Unclean
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Preferred => "preferred",
            Self::Reassignment => "reassignment",
            Self::Eligible => "eligible",
            Self::LastKnown => "last-known",
            Self::Unclean => "unclean",
        }
    }

    pub fn may_lose_writes(self) -> bool {
        matches!(self, Self::LastKnown | Self::Unclean)
    }
}
