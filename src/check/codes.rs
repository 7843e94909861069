//! Every code, described once. Hints, `check --explain` and `docs/findings.md` all come from here.

use super::Severity;

macro_rules! codes {
    ($($group:literal {$(
        $variant:ident $name:literal $severity:ident {
            means: $means:literal,
            $(kafka: $kafka:literal,)?
            next: $next:expr,
        }
    )*})*) => {
        /// The stable name of a kind of finding.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Code {
            $($($variant,)*)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)*)* }
            }

            pub fn group(self) -> &'static str {
                match self { $($(Self::$variant => $group,)*)* }
            }

            /// The usual one; [`Self::meaning`] names the exceptions.
            pub fn severity(self) -> Severity {
                match self { $($(Self::$variant => Severity::$severity,)*)* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $($(Self::$variant => $means,)*)* }
            }

            /// What Kafka does at start. A code that has this needs a case in the interop harness.
            pub fn at_start(self) -> Option<&'static str> {
                match self { $($(Self::$variant => None$(.or(Some($kafka)))?,)*)* }
            }

            /// `DIR` stands for the node's directory.
            pub fn next_step(self) -> &'static str {
                match self { $($(Self::$variant => $next,)*)* }
            }
        }
    };
}

impl Code {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name().eq_ignore_ascii_case(&name.replace('_', "-")))
    }
}

const REPAIR_LOG: &str = "before Kafka starts, run `kraftlog recover log DIR`, with --from-copy if another node has \
    a sound copy";
const REBUILD_SNAPSHOT: &str = "`kraftlog recover snapshot DIR` rebuilds it from the log";
const CUT_RECORD: &str = "`kraftlog recover log DIR --cut-at POINT` removes the record and what follows; every copy \
    that holds it needs the same cut";
const CHOOSE_HISTORY: &str = "start neither node until you have chosen a history: `kraftlog diff` and `kraftlog dump` \
    show each, and `kraftlog recover quorum` rebuilds from one";

codes! {
    "bytes" {
        TornTail "torn-tail" Error {
            means: "A segment ends inside a batch, as after a crash or a full disk. On a running node, a batch that \
                is still being written is not reported.",
            kafka: "It cuts the log there, deletes any later segments, and starts.",
            next: REPAIR_LOG,
        }
        ZeroedTail "zeroed-tail" Error {
            means: "A segment ends in zeros, as when power fails after a file grew but before its data was written.",
            kafka: "It cuts the log there, deletes any later segments, and starts.",
            next: REPAIR_LOG,
        }
        BadCrc "bad-crc" Error {
            means: "A batch does not match its checksum.",
            kafka: "It cuts the log there and starts, without the intact records that follow. If the cut lies before \
                the newest snapshot, it resumes from that snapshot.",
            next: REPAIR_LOG,
        }
        Garbage "garbage" Error {
            means: "Bytes that are no batch stand where one is due, such as a block of zeros in mid-segment.",
            kafka: "It cuts the log there and starts, without the intact records that follow.",
            next: REPAIR_LOG,
        }
        BadFraming "bad-framing" Error {
            means: "A batch's length or magic byte is wrong. The checksum covers neither, and proves the rest intact.",
            kafka: "It cuts the log there and starts, without this batch and those that follow. With a magic \
                byte above 2 it cuts nothing, and exits unless the newest snapshot covers the batch.",
            next: REPAIR_LOG,
        }
        BadOffset "bad-offset" Error {
            means: "A batch's base offset, which the checksum does not cover, does not fit its neighbours.",
            kafka: "It refuses to start if the offset lies outside the segment's range and another batch follows. \
                Otherwise it may start, exit, or discard the whole segment.",
            next: REPAIR_LOG,
        }
        BadEpoch "bad-epoch" Error {
            means: "A batch's epoch, which the checksum does not cover, contradicts its neighbours, the LeaderChange \
                records or `leader-epoch-checkpoint`. It is a warning when only the last batch is in doubt and \
                `quorum-state` does not rule its epoch out.",
            kafka: "It starts. If the wrong epoch is the highest, a sole voter leads from above it.",
            next: REPAIR_LOG,
        }
        EpochGoesBack "epoch-goes-back" Error {
            means: "Epochs fall from one run of batches to the next, as when segments of different logs are mixed.",
            kafka: "It starts.",
            next: "`kraftlog compare` on all copies shows which is whole; `kraftlog recover log DIR --from-copy OTHER` \
                restores from it",
        }
        OffsetsGoBack "offsets-go-back" Error {
            means: "A sound batch starts at an offset that the log has already used.",
            kafka: "It replays the batch again, and a controller exits if its records then do not fit.",
            next: REPAIR_LOG,
        }
        Gap "gap" Error {
            means: "Offsets are missing between sound batches, usually because a segment was deleted.",
            kafka: "It starts without a warning. If the newest snapshot does not cover the gap, the records in it \
                are lost, and a controller exits if a later record depends on them.",
            next: REPAIR_LOG,
        }
        MissingStart "missing-start" Error {
            means: "The log starts above offset 0, and no snapshot reaches its start.",
            kafka: "It refuses to start.",
            next: "restore the segment or a snapshot: `kraftlog recover log DIR --from-copy OTHER`",
        }
        LogEndsEarly "log-ends-early" Warning {
            means: "An index, a producer-state file or `leader-epoch-checkpoint` speaks of offsets past the log's \
                end. The last segment was deleted, cut or left out of a copy.",
            kafka: "It starts without a warning, on the log that is left.",
            next: "if this is a copy, copy the directory again; if not, `kraftlog compare` shows what other nodes hold",
        }
        EpochWithoutElection "epoch-without-election" Note {
            means: "An epoch has records but no LeaderChange record. Kafka writes one for every epoch, so a tool \
                appended these.",
            next: "nothing, if you made the edit; `kraftlog dump DIR` shows the records",
        }
        StaleIndex "stale-index" Note {
            means: "An offset or time index does not fit its segment, or is missing.",
            kafka: "It rebuilds the indexes and starts.",
            next: "nothing",
        }
        StaleEpochCheckpoint "stale-epoch-checkpoint" Note {
            means: "`leader-epoch-checkpoint` gives other epochs than the log.",
            kafka: "It starts.",
            next: "nothing",
        }
        BadSideFile "bad-side-file" Error {
            means: "`quorum-state`, `leader-epoch-checkpoint` or `partition.metadata` is malformed, or the last names \
                another topic. A missing one is no fault.",
            kafka: "It refuses to start.",
            next: "move the file out of the directory; Kafka writes a new one",
        }
        ForeignFile "foreign-file" Error {
            means: "A file in `__cluster_metadata-0` has one of Kafka's suffixes, such as `.log`, `.index` or \
                `.checkpoint`, but not a name that Kafka would give it.",
            kafka: "It refuses to start if the name is no offset. If it is one, Kafka takes the log to end there.",
            next: "move the file out of the directory",
        }
        Leftovers "leftovers" Note {
            means: "A stopped node has files named `*.deleted` or `*.part`.",
            kafka: "It deletes them and starts.",
            next: "copy them first if you want the history in them; `kraftlog dump DIR --include-deleted` reads them",
        }
    }
    "snapshots" {
        SnapshotDamaged "snapshot-damaged" Error {
            means: "A snapshot has a bad checksum, ends inside a batch, or holds a record that cannot be loaded.",
            kafka: "It refuses to start on a bad checksum or zeros in the newest snapshot, and falls back neither to \
                an older one nor to the log. If the file ends inside a batch, it loads the batches before that \
                without a warning. Damage in an older snapshot does not stop it.",
            next: REBUILD_SNAPSHOT,
        }
        SnapshotNoHeader "snapshot-no-header" Error {
            means: "A snapshot is empty, or does not begin with its header.",
            kafka: "It refuses to start if it is the newest.",
            next: REBUILD_SNAPSHOT,
        }
        SnapshotNoFooter "snapshot-no-footer" Error {
            means: "A snapshot ends without its footer, so it may lack any number of records.",
            kafka: "It loads what is there without a warning. A controller exits if a later record depends on what \
                is missing.",
            next: REBUILD_SNAPSHOT,
        }
        SnapshotMisnamed "snapshot-misnamed" Error {
            means: "The epoch in a snapshot's name is not that of its batches, or not the log's at its offset. It is \
                a warning when only the time in its header differs from the log's.",
            kafka: "It loads the snapshot. If the name's epoch is above the log's, snapshot-ahead applies too.",
            next: REBUILD_SNAPSHOT,
        }
        SnapshotDiffers "snapshot-differs" Error {
            means: "A snapshot is not the state that the log gives at its offset. Kafka itself can write such a \
                snapshot. Order, the migration state, and ELR lists while that feature is off are ignored. A \
                difference in configs alone is a warning, as newer releases drop configs that they do not know. \
                Where the log's start is gone, a later record that does not fit the snapshot raises this too.",
            kafka: "It takes the newest snapshot's state without a warning. A controller exits if a later record \
                does not fit that state.",
            next: REBUILD_SNAPSHOT,
        }
        SnapshotAhead "snapshot-ahead" Error {
            means: "The newest snapshot lies past the end of the log, or has a higher epoch.",
            kafka: "It deletes the log and resumes from the snapshot.",
            next: "if records followed the snapshot, restore them before Kafka starts: `kraftlog recover log DIR \
                --from-copy OTHER`",
        }
        BootstrapDamaged "bootstrap-damaged" Error {
            means: "`bootstrap.checkpoint`, or the checkpoint at offset 0, is damaged. Formatting writes both.",
            kafka: "It refuses to start on a bad checksum. It does not read the checkpoint at offset 0 once it has a \
                newer snapshot.",
            next: "copy the file from a node that was formatted alike",
        }
    }
    "replay" {
        UnknownRecord "unknown-record" Error {
            means: "A record has a type or version that Kafka 3.0 to 4.4 do not have.",
            kafka: "A controller exits on an unknown type, unless the newest snapshot covers the record. It reads an \
                unknown version as the newest that it knows.",
            next: "if a newer Kafka wrote it, use that release and a newer kraftlog; if not, `kraftlog recover log DIR \
                --cut-at POINT` removes it and what follows",
        }
        MalformedRecord "malformed-record" Error {
            means: "A batch matches its checksum, but a record in it cannot be decoded, or has a key, a header or a \
                timestamp of its own.",
            kafka: "A controller exits, unless the newest snapshot covers the record. It overlooks a record whose \
                only fault is its offset within the batch.",
            next: CUT_RECORD,
        }
        WrongBrokerEpoch "wrong-broker-epoch" Error {
            means: "A record names a broker that is not registered, or another epoch than its registration.",
            kafka: "A controller exits, unless the newest snapshot covers the record.",
            next: CUT_RECORD,
        }
        UnknownTopic "unknown-topic" Error {
            means: "A record names a topic or partition that does not exist at that point.",
            kafka: "A controller exits, unless the newest snapshot covers the record.",
            next: CUT_RECORD,
        }
        DuplicateTopic "duplicate-topic" Error {
            means: "A record creates a topic whose name or id is taken.",
            kafka: "A controller exits on a name that is taken, unless the newest snapshot covers the record. With \
                an id that is taken, the new topic replaces the old.",
            next: CUT_RECORD,
        }
        BadTransaction "bad-transaction" Error {
            means: "A metadata transaction begins inside another, or ends without having begun.",
            kafka: "A controller exits, unless the newest snapshot covers the record.",
            next: CUT_RECORD,
        }
        RejectedRecord "rejected-record" Error {
            means: "Another record does not fit the state: it removes an ACL, user or controller that does not exist, \
                repeats an ACL, takes producer ids back, or has an impossible value.",
            kafka: "A controller exits on most of these, unless the newest snapshot covers the record. It overlooks \
                a repeated ACL.",
            next: CUT_RECORD,
        }
        OpenTransaction "open-transaction" Note {
            means: "The log of a stopped node ends inside a metadata transaction, whose records are not state.",
            kafka: "The next leader aborts the transaction.",
            next: "repeat the operation once the cluster runs",
        }
        AbortedTransaction "aborted-transaction" Warning {
            means: "A metadata transaction was aborted, records follow it, and no snapshot covers it yet.",
            kafka: "It starts, and can apply the aborted records all the same and write them into its next snapshot.",
            next: "run `kraftlog check` again after the node's next snapshot; snapshot-differs then names what leaked",
        }
    }
    "identity" {
        Unformatted "unformatted" Error {
            means: "A log directory has no `meta.properties`, or a configured one does not exist.",
            kafka: "It refuses to start.",
            next: "check that the right disk is mounted; if it is new, run `kraftlog storage format \
                --ignore-formatted` with the cluster's id",
        }
        BadMetaProperties "bad-meta-properties" Error {
            means: "`meta.properties` lacks a key or has an invalid value, as Java reads it.",
            kafka: "It refuses to start.",
            next: "correct the file, and save it as ASCII without a byte order mark or trailing spaces",
        }
        ClusterIdMismatch "cluster-id-mismatch" Error {
            means: "The disks of one node have different cluster ids.",
            kafka: "It refuses to start.",
            next: "one of the disks belongs to another cluster, or was formatted anew; take it out of log.dirs",
        }
        NodeIdMismatch "node-id-mismatch" Error {
            means: "A disk has another node id than the node's configuration or its other disks.",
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
            means: "Two disks of a broker hold the same partition.",
            kafka: "It refuses to start.",
            next: "move the older copy out of the log directories",
        }
        NoMetadataLog "no-metadata-log" Note {
            means: "The directory has no metadata log: it is a data disk, belongs to a broker in ZooKeeper mode, or \
                was formatted and never started.",
            next: "give the node's server.properties to check all its disks together",
        }
        MixedClusters "mixed-clusters" Error {
            means: "The nodes have different cluster ids. Each cluster is then checked by itself.",
            next: "if they are meant to be one cluster, empty the odd node and format it with the others' id",
        }
        SharedIdentity "shared-identity" Warning {
            means: "Two directories have the same node id but different directory ids, or the reverse.",
            next: "make sure that only one of them is ever started",
        }
        VoterDirectoryMismatch "voter-directory-mismatch" Warning {
            means: "The voter set knows this node by another directory id, as after its disk was replaced.",
            kafka: "It does not count as that voter; a sole voter never leads.",
            next: "with a living quorum, remove the old voter and add this one with kafka-metadata-quorum.sh; without \
                one, see `kraftlog recover quorum`",
        }
        StrayPartition "stray-partition" Warning {
            means: "A broker has a partition folder that the metadata does not assign to it, that belongs to a topic \
                with another id, or that has no `partition.metadata`.",
            kafka: "The broker sets the folder aside, and no longer serves its data.",
            next: "if the metadata is right, nothing; if it has lost records, copy the folders away before the broker \
                starts",
        }
        MissingPartition "missing-partition" Warning {
            means: "The metadata assigns a partition to a broker, whose disks lack it. It is a note when the disks \
                hold no partition at all, as in a copy of the metadata alone.",
            kafka: "The broker creates the partition empty.",
            next: "check that every disk is mounted; a partition with no other replica in sync would come back empty",
        }
    }
    "quorum-and-configuration" {
        MisreadProperty "misread-property" Warning {
            means: "Kafka reads a properties file otherwise than it looks: a byte order mark hides the first key, \
                UTF-8 is read as Latin-1, a repeated key overrides an earlier one, or an id keeps a trailing space. \
                A file in UTF-16 is an error.",
            kafka: "It refuses to start on a file in UTF-16.",
            next: "save the file as ASCII without a byte order mark, with each key once and \\uXXXX for other characters",
        }
        IndirectSettings "indirect-settings" Note {
            means: "Roles, ids, listeners or voters come from a config provider or a template, so they are not checked.",
            next: "check a copy of the file with the values filled in",
        }
        BadSetting "bad-setting" Error {
            means: "The roles, node id, voters, bootstrap servers, listeners or quorum timeouts are missing or \
                invalid, or do not fit each other. It is a warning where only some releases refuse: an empty \
                item in a list, or a repeated role.",
            kafka: "It refuses to start.",
            next: "correct the setting in the node's properties file",
        }
        ControllerNotVoter "controller-not-voter" Warning {
            means: "A controller is not in the voter set, so it adds nothing to the quorum. It is an error when \
                `controller.quorum.voters` leaves it out.",
            kafka: "It refuses to start if `controller.quorum.voters` leaves it out.",
            next: "add it with `kafka-metadata-quorum.sh add-controller`, or retire it",
        }
        VoterListsDiffer "voter-lists-differ" Warning {
            means: "Nodes of a static quorum list different voters, or other voters than the last election had. \
                Majorities of different lists need not overlap.",
            next: "give every node the same controller.quorum.voters",
        }
        VoterCount "voter-count" Warning {
            means: "The quorum has one, two or an even number of voters. One or two survive no failure, and an even \
                number survives no more than one voter fewer would.",
            next: "run three or five controllers",
        }
        EndpointMismatch "endpoint-mismatch" Warning {
            means: "The address at which other nodes look for a voter is not the one in its own configuration.",
            next: "restore the old address; if most voters have moved, `kraftlog recover endpoints` rewrites the \
                stored ones",
        }
        MixedQuorumModes "mixed-quorum-modes" Warning {
            means: "Static and dynamic quorums are mixed: in a node's directory and its configuration, or in how the \
                nodes of a new cluster were formatted.",
            kafka: "Stored voters override `controller.quorum.voters`. A controller that has neither never leads.",
            next: "use controller.quorum.voters with a static quorum, and controller.quorum.bootstrap.servers with a \
                dynamic one",
        }
        ShortFetchTimeout "short-fetch-timeout" Warning {
            means: "`controller.quorum.fetch.timeout.ms` is below `controller.quorum.election.timeout.ms`, so voters \
                give up on a leader sooner than an election may take.",
            next: "raise the fetch timeout; by default it is twice the election timeout",
        }
    }
    "cluster-health" {
        OfflinePartitions "offline-partitions" Warning {
            means: "Partitions have no leader. That is so for all of them after a whole cluster was stopped.",
            next: "`kraftlog why TOPIC-N DIR` says how one lost its leader, and which broker must return",
        }
        UnderMinIsr "under-min-isr" Warning {
            means: "Partitions have a leader, but fewer replicas in sync than `min.insync.replicas`.",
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
            means: "A broker that holds replicas is fenced.",
            next: "start it, or move its replicas; `kraftlog history brokers DIR` says when it left",
        }
        GhostBroker "ghost-broker" Warning {
            means: "A broker is registered but fenced and without replicas, or holds replicas but is not registered.",
            next: "if it is gone for good, move any replicas off it and run `kafka-cluster.sh unregister`",
        }
        GhostController "ghost-controller" Warning {
            means: "A controller is registered but is not a voter.",
            next: "if it is gone for good, unregister it (Kafka 4.4); if it is new, add it to the voters",
        }
        UnfinishedMigration "unfinished-migration" Warning {
            means: "A migration from ZooKeeper has begun and is not finalized.",
            next: "move every broker to KRaft, then restart the controllers without zookeeper.metadata.migration.enable",
        }
    }
    "upgrades" {
        NoKnownRelease "no-known-release" Warning {
            means: "No release that kraftlog knows supports all of the directory's feature levels as stable ones.",
            next: "use the release that wrote it, and a newer kraftlog",
        }
        UnsupportedLevel "unsupported-level" Error {
            means: "The release given with `--upgrade-to` does not support a feature level that it would read here.",
            kafka: "A controller of that release refuses to start.",
            next: "choose another release, or first raise the level with kafka-features.sh and wait for a snapshot",
        }
        BlockingSetting "blocking-setting" Error {
            means: "The release given with `--upgrade-to` has no ZooKeeper support, and a setting or an unfinished \
                migration needs it; or that release refuses an empty item in a list.",
            kafka: "Kafka 4.2 and later refuse to start on an empty item in `listeners` or `log.dirs`.",
            next: "finish the migration on Kafka 3.9, and remove the ZooKeeper settings",
        }
        BlockingRegistration "blocking-registration" Warning {
            means: "A registration does not support the metadata.version of the release given with `--upgrade-to`, so \
                that level cannot be set. It is a note for active brokers and voters, which register anew when they \
                restart on that release.",
            next: "restart the node on the new release, or unregister it if it is gone",
        }
    }
    "copies" {
        CopyBehind "copy-behind" Note {
            means: "A copy agrees with the best one, but ends earlier.",
            kafka: "It fetches the rest from the leader.",
            next: "nothing, while a quorum lives; do not recover from this copy",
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
            means: "A copy ends in records that a later leader replaced. Raft allows that: they were never committed. \
                If no election among the same voters began the later epoch, as after an edit, they may have been.",
            kafka: "It drops them when it meets the leader.",
            next: "repeat the operations if they are still wanted; do not recover from this copy",
        }
        ForkedLog "forked-log" Error {
            means: "Two copies hold different records at one offset, and Raft does not explain it: the epochs are \
                equal, or the losing side was committed. An edit of one copy, or two quorums, leave this.",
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
}
