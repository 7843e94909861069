//! The codes of findings about the machine that a node's files are on.

use super::code::codes;

codes! {
    group: "host",
    NoAccess "no-access" Error {
        means: "A file or folder belongs to another user than the rest, and their owner cannot use it. Running Kafka \
            or one of its tools as root leaves this. It is a warning when the owner is right and only the mode is \
            wrong, as in a copy that was made read-only.",
        kafka: "It exits, unless it runs as root or has other rights. A broker that has other disks can go on \
            without this one.",
        next: "give the files back to the user that runs Kafka, with chown or chmod",
    }
    VolumeFull "volume-full" Error {
        means: "The volume of a log directory has no free space or no free inode. It is a warning when less is left \
            than two snapshots and 100 MB, or when a configured directory is mounted read-only.",
        kafka: "It exits at its first write. A broker that has other disks can go on without this one.",
        next: "enlarge the volume, or delete what the finding lists; never delete the newest snapshot or a later segment",
    }
}
