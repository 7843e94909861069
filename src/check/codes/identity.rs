//! The codes of findings about whose directories these are.

use super::code::codes;

codes! {
    group: "identity",
    Unformatted "unformatted" Error {
        means: "A log directory has no `meta.properties`, or a configured directory does not exist. A controller that \
            has a `metadata.log.dir` needs its `log.dirs` formatted too. If it sets none, that is `/tmp/kafka-logs`.",
        kafka: "It refuses to start.",
        next: "check that the right disk is mounted. Format it only if it is new; with the node's server.properties, \
            the finding gives the command",
    }
    BadMetaProperties "bad-meta-properties" Error {
        means: "`meta.properties` lacks a key or has an invalid value, as Java reads it, or its version does not fit \
            the node's mode: ZooKeeper mode needs version 0.",
        kafka: "It refuses to start. Since 3.7, a broker goes on without a data disk whose file it cannot read.",
        next: "correct the file, and save it as ASCII without a byte order mark or trailing spaces",
    }
    ClusterIdMismatch "cluster-id-mismatch" Error {
        means: "The disks of one node have different cluster ids, or a broker has another one than its controllers.",
        kafka: "It refuses to start.",
        next: "one of the disks belongs to another cluster, or was formatted anew; compare the ids with another node's",
    }
    NodeIdMismatch "node-id-mismatch" Error {
        means: "A disk has another node id than the node's configuration or its other disks, or the metadata knows the \
            disk as another broker's.",
        kafka: "It refuses to start.",
        next: "check that the disk is this node's; if it is, set node.id to the id in meta.properties",
    }
    BadDirectoryId "bad-directory-id" Error {
        means: "A directory id is one that Kafka reserves, or two disks of one node share one.",
        kafka: "It refuses to start.",
        next: "remove directory.id from the meta.properties that was copied or edited",
    }
    MisplacedLog "misplaced-log" Error {
        means: "`__cluster_metadata-0` lies in another directory than the one configured for it, as after \
            `log.dirs` was reordered.",
        kafka: "It refuses to start.",
        next: "set metadata.log.dir to the directory that holds the current log, and move any other copy away",
    }
    ForeignFolder "foreign-folder" Error {
        means: "A broker's log directory holds a folder that is no partition, such as `lost+found` or a backup. \
            In a directory that no broker is known to use, it is a note.",
        kafka: "A broker refuses to start. A node that is only a controller starts.",
        next: "move the folder away, or keep Kafka's data in a folder below the mount point",
    }
    DuplicatePartition "duplicate-partition" Error {
        means: "A broker has two folders for one partition, usually on two disks. It is a warning if one is an \
            unfinished `-future` copy on the disk that the metadata names.",
        kafka: "It refuses to start. An unfinished copy can take the place of the whole folder.",
        next: "each may hold messages that the other lacks. Keep both, and move the older one out of the log \
            directories",
    }
    NoMetadataLog "no-metadata-log" Note {
        means: "The directory has no metadata log: it is a data disk, belongs to a broker in ZooKeeper mode, or \
            was formatted and never started.",
        next: "give the node's server.properties to check all its disks together",
    }
    MixedClusters "mixed-clusters" Error {
        means: "The nodes have different cluster ids. Each cluster is then checked by itself.",
        next: "if they are meant to be one cluster, find the id that the brokers' partitions belong to; empty no node that \
            holds partitions or the only metadata",
    }
    SharedIdentity "shared-identity" Warning {
        means: "Two directories have the same node id but different directory ids, or the reverse. Or two different \
            configurations have the same node id.",
        kafka: "While one broker with that id runs, the other cannot register, and exits.",
        next: "start only one of them. If they are meant to be two nodes, give the new one another node.id",
    }
    VoterDirectoryMismatch "voter-directory-mismatch" Warning {
        means: "The voter set knows this node by another directory id, as after its disk was replaced. It is an \
            error when the other voters are no majority without it.",
        kafka: "It does not count as that voter; a sole voter never leads.",
        next: "with a living quorum, remove the old voter and add this one with kafka-metadata-quorum.sh; without \
            one, see `kraftlog recover quorum`",
    }
}
