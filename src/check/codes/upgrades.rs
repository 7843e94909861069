//! The codes of findings about which Kafka releases can start.

use super::code::codes;

codes! {
    group: "upgrades",
    NoKnownRelease "no-known-release" Warning {
        means: "No release that kraftlog knows supports all of the directory's feature levels as stable ones.",
        next: "use the release that wrote it, and a newer kraftlog",
    }
    NoMetadataVersion "no-metadata-version" Warning {
        means: "The log has records but sets no `metadata.version`. Kafka 3.2 and older wrote such logs.",
        kafka: "Kafka 4.0 and later refuse to start.",
        next: "start it on Kafka 3.9 or older, and set the level there with `kafka-features.sh upgrade`",
    }
    UnsupportedLevel "unsupported-level" Error {
        means: "The release given with `--upgrade-to` does not support a feature level that it would read here. Or \
            the node is to run Kafka 3.9 or older, and its `bootstrap.checkpoint` has a level from a later release.",
        kafka: "A controller of that release refuses to start. On such a `bootstrap.checkpoint`, a broker does too.",
        next: "choose a release that supports the level; the finding's own hint says whether the level can be changed",
    }
    BootstrapLayout "bootstrap-layout" Error {
        means: "Kafka 4.4 formatted a controller of a new cluster, and the release given with `--upgrade-to` is older. \
            It looks for the first levels and users in `bootstrap.checkpoint`, which 4.4 does not write.",
        kafka: "Kafka 4.3 starts with its own default levels and no users. Kafka 3.9 to 4.2 take the records for \
            committed state; for those releases it is a warning.",
        next: "start the cluster once on Kafka 4.4; or format the empty node again, with that release's tool or with \
            `kraftlog storage format`",
    }
    DisksNeedLevel "disks-need-level" Warning {
        means: "A broker has several `log.dirs`, and `metadata.version` is below 17 (3.7-IV2), from which the \
            controller knows of each disk. It is a note unless the broker is known to run Kafka 3.7 or later.",
        kafka: "It starts. From 3.7 on it logs an error.",
        next: "once every node runs Kafka 3.7 or later, raise the level with `kafka-features.sh upgrade`; keep all the \
            disks in log.dirs",
    }
    BlockingSetting "blocking-setting" Error {
        means: "The release given with `--upgrade-to` refuses a setting that another accepts, or has no ZooKeeper \
            support while a setting or an unfinished migration needs it. Releases before 3.7 also refuse disks that \
            have directory ids.",
        kafka: "That release refuses to start on such a setting.",
        next: "finish the migration on Kafka 3.9, and remove the ZooKeeper settings",
    }
    BlockingRegistration "blocking-registration" Warning {
        means: "A registration does not support the metadata.version of the release given with `--upgrade-to`, so \
            that level cannot be set. It is a note for active brokers and voters, which register anew when they \
            restart on that release.",
        next: "restart the node on the new release; for one that is gone, the finding's own hint has the command",
    }
}
