//! The codes of findings about which Kafka releases can start.

use super::code::codes;

codes! {
    group: "upgrades",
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
