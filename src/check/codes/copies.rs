//! The codes of findings about several copies of the log.

use super::code::codes;

const CHOOSE_HISTORY: &str = "start neither node until you have chosen a history: `kraftlog diff` and `kraftlog dump` \
    show each, and `kraftlog recover quorum` rebuilds from one";

codes! {
    group: "copies",
    CopyBehind "copy-behind" Note {
        means: "A copy agrees with the best one, but ends earlier.",
        kafka: "It fetches the rest from the leader.",
        next: "there is nothing to do while the other voters have the records. Do not recover from this copy",
    }
    VotersBehind "voters-behind" Error {
        means: "Voters that lack committed records are enough to elect a leader among themselves, as when the only \
            voter was formatted anew or restored from a backup. Another copy holds those records.",
        kafka: "It elects one of them, and the cluster goes on without those records. Brokers then set aside the \
            topics that these created.",
        next: "do not start these voters; `kraftlog recover quorum` builds a controller from the best copy",
    }
    ObserverAhead "observer-ahead" Warning {
        means: "A broker or another observer holds records that none of the given voters has.",
        kafka: "It drops them if a voter that lacks them is elected.",
        next: "if the other voters are lost, include this copy in `kraftlog recover quorum`",
    }
    UnreplayableTail "unreplayable-tail" Warning {
        means: "The best copy holds a record that is unknown or cannot be replayed, and another copy lacks it. \
            Copies are ranked as Raft ranks them, whatever their records say.",
        next: "do not recover from this copy as it is; `kraftlog check DIR` says what Kafka does with the record, \
            and how to cut it off",
    }
    UncommittedTail "uncommitted-tail" Warning {
        means: "A copy ends in records that a later leader replaced. That is normal after a change of leader, because \
            these records were never committed. But if an edit began the later epoch, and not an election among the \
            same voters, they may have been committed.",
        kafka: "It drops them when it meets the leader.",
        next: "repeat the operations if they are still wanted; do not recover from this copy",
    }
    ForkedLog "forked-log" Error {
        means: "Two copies hold different records at the same offset, and no normal change of leader explains it. Either \
            both records have the same epoch, or the record that would be dropped was committed. This happens when \
            only one copy was edited, or when two quorums ran at once.",
        kafka: "With equal epochs it does not notice, and each node keeps its own records.",
        next: CHOOSE_HISTORY,
    }
    UnrelatedHistory "unrelated-history" Error {
        means: "Two copies have one cluster id but share no record, as when a node was formatted again with the \
            old id and elected itself.",
        next: CHOOSE_HISTORY,
    }
    SnapshotsDisagree "snapshots-disagree" Error {
        means: "A node's snapshot is not the state that another node has at that offset, in a snapshot or by \
            replay. A difference in configs alone is a warning.",
        next: "`kraftlog check` holds each against its log, and `kraftlog recover snapshot` rebuilds the wrong one",
    }
}
