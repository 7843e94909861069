//! The codes of findings about the messages on the brokers' disks.

use super::code::codes;

codes! {
    group: "messages",
    StrayPartition "stray-partition" Error {
        means: "A broker has a partition folder that the metadata does not give it. The topic is unknown or has another \
            id, the replicas are on other brokers, the folder has no `partition.metadata`, or it was renamed. It is \
            a warning if the folder is empty, or if another replica has its messages. It is a note if the log shows \
            that the topic was deleted or the replica moved away.",
        kafka: "The broker adds `-stray` to the folder's name, and no longer serves its messages. Kafka 3.3 to 3.6 \
            delete the folder instead. A folder that was only renamed stays, but is not served.",
        next: "do not start the broker; if the metadata has lost records, `kraftlog recover quorum` rebuilds it from \
            the disks",
    }
    SetAsideFolder "set-aside-folder" Warning {
        means: "A `-stray` or `-delete` folder holds messages, which can still be brought back. It is an error when a \
            start would delete them though the log shows no deletion, or would serve the partition without them. It \
            is a note when a replica in use has the same messages.",
        kafka: "The broker keeps a `-stray` folder, but does not serve it. It deletes a `-delete` folder, by default \
            a minute after its start.",
        next: "bring the folders back before the broker starts, with the command that the finding gives",
    }
    MissingPartition "missing-partition" Warning {
        means: "The metadata gives a partition to a broker, whose disks lack it. It is an error when that broker will \
            lead it, and the other replicas' disks were not given. It is a note when the disks hold no partition at \
            all though their checkpoint files list some, as in a copy of the metadata alone.",
        kafka: "The broker creates the partition empty. If it leads, the other replicas empty theirs.",
        next: "check that every disk is mounted and in log.dirs before the broker starts",
    }
    NewDirectoryId "new-directory-id" Warning {
        means: "A broker still has a partition that only it can lead, but the log directory has another id than the \
            metadata expects. This happens when meta.properties is lost and the directory is formatted again.",
        kafka: "The partition may stay offline. No message is lost.",
        next: "start the broker. If the partitions are still offline a minute later, restart it once more",
    }
    LeaderLacksMessages "leader-lacks-messages" Error {
        means: "A replica holds messages that the next leader lacks, and a producer may have been told that they are \
            safe. The signs are that they lie below the replica's high watermark, that the election was unclean, or \
            that the leader has lost part of its log. It is a warning if only a future unclean election would lose \
            them. It is a note if they were never committed, which is normal after a change of leader.",
        kafka: "The broker cuts those messages off as soon as it follows that leader.",
        next: "do not start the broker; `kraftlog replicas SOURCE... --salvage SAVED` saves the messages",
    }
    MetadataBehindDisks "metadata-behind-disks" Error {
        means: "A partition folder has a higher leader epoch than the metadata, or a producer id that the metadata has \
            yet to hand out. The metadata has lost records, or comes from an old backup. It is a warning when the \
            metadata has handed out no producer id at all.",
        kafka: "It uses those epochs and ids again. Followers then do not rejoin, and new writes are acknowledged but \
            dropped as duplicates.",
        next: "do not start the brokers; `kraftlog recover quorum` brings the metadata level with the disks",
    }
    ExpiredMessages "expired-messages" Error {
        means: "A partition holds messages that its retention would have removed while the broker last ran. So the topic \
            has lost its `retention.ms`, `retention.bytes` or `cleanup.policy`, or the broker's defaults have \
            changed. It is a warning if the broker's `server.properties` was not given and could explain them. It is \
            also a warning if the retention is five minutes or less, or 0 bytes, as when someone empties a topic.",
        kafka: "The broker deletes those segments soon after its start.",
        next: "if the messages are still wanted, set retention.ms and retention.bytes to -1 with `kraftlog produce` \
            before the broker starts",
    }
    UntrimmedIndex "untrimmed-index" Error {
        means: "A broker stopped cleanly, but a partition's time index ends in zeros. Renaming a `-stray` or `-delete` \
            folder back by hand leaves this.",
        kafka: "The broker takes the segment's messages to date from 1970, and retention deletes them.",
        next: "delete the folder's *.index and *.timeindex files; Kafka builds them again",
    }
    DamagedPartition "damaged-partition" Error {
        means: "A segment of a partition is damaged. Only the ends of each log are read, so damage between them can go \
            unseen. It is a warning if the log is shorter than it once was, if its epochs go back, or if a \
            compaction was interrupted.",
        kafka: "After a crash, the broker cuts the log at the damage. Otherwise it starts, and reads fail there.",
        next: "copy the folder away before the broker starts; `kraftlog replicas SOURCE...` shows what others hold",
    }
    BadBrokerFile "bad-broker-file" Error {
        means: "One of a broker's four `*-offset-checkpoint` files is malformed, or a partition's `partition.metadata` \
            or `leader-epoch-checkpoint` is. A missing or empty checkpoint file is no fault. It is also reported if \
            `log-start-offset-checkpoint` says that a log starts after its last message, as when a folder was \
            restored from a backup.",
        kafka: "A malformed file makes the broker take the whole log directory offline. It exits if that is its only \
            one, or holds the metadata log. It deletes a log that ends before its noted start.",
        next: "move a checkpoint file out of the directory, and Kafka writes a new one; copy partition.metadata from \
            another folder of the topic",
    }
    UnjudgedFolders "unjudged-folders" Warning {
        means: "A broker's folders hold messages, but no given node has the metadata that the broker will get. It \
            sets aside every folder that this metadata lacks. It is a note without the broker's `server.properties`, \
            as for one data disk by itself.",
        next: "check the broker together with a controller's directory, or with a copy that `kraftlog fetch` has made",
    }
}
