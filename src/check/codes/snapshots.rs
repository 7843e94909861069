//! The codes of findings about snapshots.

use super::code::codes;

const REBUILD_SNAPSHOT: &str = "`kraftlog recover snapshot DIR` rebuilds it from the log";

codes! {
    group: "snapshots",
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
        means: "A snapshot does not hold the state that the log gives at its offset. Kafka itself can write such a \
            snapshot. It is a warning if only configs differ, because newer releases drop the configs that they do \
            not know. If the start of the log is gone, this is also reported when a later record does not fit the \
            snapshot. Three things are not compared: the order of the records, the migration state, and the eligible \
            leader replicas while that feature is off.",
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
