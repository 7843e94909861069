//! The codes of findings about the bytes of the metadata log and the files beside it.

use super::code::codes;

const REPAIR_LOG: &str = "before Kafka starts, run `kraftlog recover log DIR`, with --from-copy if another node has \
    a sound copy";

codes! {
    group: "bytes",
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
    DamagedText "damaged-text" Error {
        means: "The source is text from kafka-dump-log, and a line of it is cut, wrapped, changed or missing. The \
            log itself may be sound.",
        next: "print the text again straight into a file, or give the log's own files",
    }
    BadFraming "bad-framing" Error {
        means: "The length of a batch is wrong, or its magic byte, which names the batch's format. The checksum does not \
            cover these two fields. It shows that the rest of the batch is intact.",
        kafka: "It cuts the log there and starts, without this batch and those that follow. With a magic \
            byte above 2 it cuts nothing, and exits unless the newest snapshot covers the batch.",
        next: REPAIR_LOG,
    }
    BadOffset "bad-offset" Error {
        means: "The first offset of a batch does not fit the batches around it. The checksum does not cover this field.",
        kafka: "It refuses to start if the offset lies outside the segment's range and another batch follows. \
            Otherwise it may start, exit, or discard the whole segment.",
        next: REPAIR_LOG,
    }
    BadEpoch "bad-epoch" Error {
        means: "The epoch of a batch does not fit the batches around it, the LeaderChange records or \
            `leader-epoch-checkpoint`. The checksum does not cover this field. It is only a warning if the last \
            batch alone is in doubt, and `quorum-state` allows its epoch.",
        kafka: "It starts. If the wrong epoch is the highest in the log, a sole voter goes on counting from there.",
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
        means: "The log was once longer: an index, a producer-state file or `leader-epoch-checkpoint` names offsets \
            after its end. So the last segment was deleted, was cut, or was left out of a copy. It is an error if no \
            segment and no snapshot is left.",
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
        next: "there is nothing to do",
    }
    StaleEpochCheckpoint "stale-epoch-checkpoint" Note {
        means: "`leader-epoch-checkpoint` gives other epochs than the log.",
        kafka: "It starts.",
        next: "there is nothing to do",
    }
    BadSideFile "bad-side-file" Error {
        means: "`quorum-state`, `leader-epoch-checkpoint` or `partition.metadata` is malformed, or the last names \
            another topic. A missing one is no fault, with one exception. It is a warning if one of several voters \
            has lost its `quorum-state`, or has an old one, and so does not know the last election.",
        kafka: "It refuses to start on a malformed file. A voter that does not know the last election can exit if it \
            starts together with the others.",
        next: "move the file out of the directory; Kafka writes a new one",
    }
    ForeignFile "foreign-file" Error {
        means: "A file in `__cluster_metadata-0` or in a partition's folder ends like one of Kafka's own, for example in \
            `.log`, `.index` or `.checkpoint`. But Kafka would never give a file that name. A copy from a Mac leaves \
            such files, whose names begin with `._`.",
        kafka: "It refuses to start if the name does not begin with an offset. If it does, Kafka takes the file for a \
            part of the log.",
        next: "move the file out of the folder, or add .saved to its name",
    }
    Leftovers "leftovers" Note {
        means: "A stopped node has files named `*.deleted` or `*.part`.",
        kafka: "It deletes them and starts.",
        next: "copy them first if you want the history in them; `kraftlog dump DIR --include-deleted` reads them",
    }
}
