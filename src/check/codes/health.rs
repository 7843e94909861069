//! The codes of findings about the state of the cluster.

use super::code::codes;

codes! {
    group: "cluster-health",
    OfflinePartitions "offline-partitions" Warning {
        means: "Partitions have no leader. That is so for all of them after a whole cluster was stopped.",
        next: "`kraftlog why TOPIC-N DIR` says how one lost its leader, and which broker must return",
    }
    NeverElected "never-elected" Warning {
        means: "Partitions have no leader, and all their in-sync replicas (the ISR) are on brokers that are not \
            registered. The feature for eligible leader replicas is on. With it, Kafka removes a broker from the ISR \
            when that broker first registers. So these partitions stay offline.",
        next: "before the brokers start, make the replica that is in sync the leader, with `kraftlog produce`",
    }
    UnderMinIsr "under-min-isr" Warning {
        means: "Partitions have fewer replicas in sync than `min.insync.replicas`, or have no leader.",
        next: "bring back the missing replicas' brokers; writes with acks=all need them",
    }
    UnderReplicated "under-replicated" Warning {
        means: "Partitions have enough replicas in sync to take writes, but not all.",
        next: "`kraftlog show partitions DIR` shows which replicas lag",
    }
    RecoveringPartitions "recovering-partitions" Warning {
        means: "Partitions have a leader from an unclean election that has not yet reported its recovery.",
        next: "`kraftlog why TOPIC-N DIR` shows the election, at which messages may have been lost",
    }
    StuckReassignment "stuck-reassignment" Warning {
        means: "A reassignment waits for a broker that is fenced or not registered, or has run for over an hour \
            by the log's clock.",
        next: "bring the broker back, lift the throttle, or cancel with `kafka-reassign-partitions.sh --cancel`",
    }
    SingleRack "single-rack" Warning {
        means: "The cluster has several racks, but all replicas of a partition are in one.",
        next: "reassign the partitions across racks",
    }
    UncleanElectionEnabled "unclean-election-enabled" Warning {
        means: "`unclean.leader.election.enable` is true for a topic, for the cluster, or in a controller's \
            configuration. A replica that lacks acknowledged messages may then become leader.",
        next: "turn it off, unless availability matters more than the data",
    }
    FencedBroker "fenced-broker" Warning {
        means: "A broker that holds replicas is fenced: it has stopped, or the controller no longer hears from it.",
        next: "start it, or move its replicas; `kraftlog history brokers DIR` says when it left",
    }
    GhostBroker "ghost-broker" Warning {
        means: "The metadata names a broker that seems to be gone. Either it is fenced (shut out by the controller) and \
            has no replicas, or it has replicas but is not registered. A fenced broker is not reported while all \
            brokers are stopped, or if its own copy of the log is the newest one.",
        next: "if it is gone for good, move any replicas off it and run `kafka-cluster.sh unregister`",
    }
    GhostController "ghost-controller" Warning {
        means: "A controller is registered but is not a voter.",
        next: "if it is gone for good, unregister it, which needs metadata.version 4.4-IV2; if it is new, add it to the \
            voters",
    }
    UnfinishedMigration "unfinished-migration" Warning {
        means: "A migration from ZooKeeper has begun and is not finalized.",
        next: "move every broker to KRaft, then restart the controllers without zookeeper.metadata.migration.enable",
    }
}
