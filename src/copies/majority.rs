//! What a majority of voters holds, and how much of that no future leader can lack.

use crate::wire::{Epoch, Offset};

/// One voter's copy, held against one history.
#[derive(Debug, Clone, Copy)]
pub struct Holder {
    /// The offset before which it holds that history.
    pub agreed_end: Offset,
    /// Its last epoch and end offset, by which Raft decides who may lead.
    pub reach: (Epoch, Offset),
    /// The latest election that it knows of, if `quorum-state` is there.
    pub quorum_epoch: Option<Epoch>,
}

/// The offset before which a majority of `voter_count` holds the history. `None` if too few copies are at hand.
pub fn held_end(holders: &[Holder], voter_count: usize) -> Option<Offset> {
    let mut ends: Vec<Offset> = holders.iter().map(|holder| holder.agreed_end).collect();
    ends.sort_unstable_by(|a, b| b.cmp(a));
    ends.get(voter_count / 2).copied()
}

/// Whether the records before `end`, which a majority holds and whose last has `epoch`, are committed.
///
/// Being on a majority is not enough: a voter that lacks them but has a record of a later epoch can still win an
/// election and replace them (section 5.4.2 of the Raft paper).
pub fn is_committed(holders: &[Holder], voter_count: usize, end: Offset, epoch: Epoch) -> bool {
    let (majority, lacking): (Vec<&Holder>, Vec<&Holder>) = holders.iter().partition(|holder| holder.agreed_end >= end);
    let unseen = voter_count.saturating_sub(holders.len());
    let can_win = |candidate: &&Holder| {
        holders.iter().filter(|voter| voter.reach <= candidate.reach).count() + unseen > voter_count / 2
    };
    // A later leader would have needed the vote of one of these.
    let unmoved = holders.iter().filter(|holder| holder.quorum_epoch.is_some_and(|known| known <= epoch)).count();
    let is_later_leader_possible = voter_count - unmoved > voter_count / 2;
    !majority.is_empty() && !lacking.iter().any(can_win) && (unseen == 0 || !is_later_leader_possible)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holder(agreed_end: i64, (epoch, end): (i32, i64), quorum_epoch: i32) -> Holder {
        let reach = (Epoch(epoch), Offset(end));
        Holder { agreed_end: Offset(agreed_end), reach, quorum_epoch: Some(Epoch(quorum_epoch)) }
    }

    /// Figure 8 of the Raft paper: (c), where the fifth server can still overwrite index 2, and (e), where it cannot.
    #[test]
    fn an_old_epoch_on_a_majority_is_not_committed() {
        let (behind, rival) = (holder(1, (1, 1), 4), holder(1, (3, 2), 3));
        let c = [holder(3, (4, 3), 4), holder(2, (2, 2), 4), holder(2, (2, 2), 4), behind, rival];
        assert_eq!((held_end(&c, 5), is_committed(&c, 5, Offset(2), Epoch(2))), (Some(Offset(2)), false));
        let e = [holder(3, (4, 3), 4), holder(3, (4, 3), 4), holder(3, (4, 3), 4), behind, rival];
        assert_eq!((held_end(&e, 5), is_committed(&e, 5, Offset(3), Epoch(4))), (Some(Offset(3)), true));
    }

    #[test]
    fn a_missing_voter_matters_only_if_it_could_have_been_elected() {
        let (settled, voted_since) = (holder(9, (2, 9), 2), holder(9, (2, 9), 3));
        assert!(is_committed(&[settled, settled], 3, Offset(9), Epoch(2)));
        assert!(!is_committed(&[settled, voted_since], 3, Offset(9), Epoch(2)));
        assert!(is_committed(&[voted_since; 3], 3, Offset(9), Epoch(2)));
        assert_eq!(held_end(&[settled], 3), None);
    }
}
