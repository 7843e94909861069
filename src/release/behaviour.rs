//! What some releases do and others do not.

use super::{RELEASES, Release};

macro_rules! behaviours {
    ($($(#[$doc:meta])* $name:ident $since:literal $($until:literal)?,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Behaviour {
            $($(#[$doc])* $name,)*
        }

        impl Behaviour {
            /// The first release that has it and, if it has ended, the last.
            fn span(self) -> &'static [&'static str] {
                match self { $(Self::$name => &[$since $(, $until)?],)* }
            }
        }
    };
}

behaviours! {
    /// A broker deletes a partition folder that the metadata does not give it. Later ones rename it to `-stray`.
    DeletesStrays "3.3" "3.6",
    /// The controller honours `unclean.leader.election.enable`.
    UncleanElectionSetting "3.9",
    /// `meta.properties` has a `directory.id`. Earlier releases want the file to be the same on all disks of a node.
    DirectoryIds "3.7",
    /// The voters can be kept in the log, so `controller.quorum.voters` may be left out.
    DynamicQuorum "3.9",
    /// A reassignment ends only when all of its replicas are in sync. Otherwise it waits for those that it adds.
    MoveAwaitsAllReplicas "3.8" "4.2",
    /// The same, for a reassignment that lowers the replication factor.
    ShrinkingMoveAwaitsAllReplicas "4.3",
    /// kafka-configs.sh writes all of a broker's configs anew with each change.
    ConfigsToolRewritesBroker "3.3" "3.9",
    /// A group has configs, and kafka-acls.sh can grant access to them.
    GroupConfigs "4.0",
    /// It can run with ZooKeeper, and migrate from it.
    ZooKeeper "3.3" "3.9",
    /// A voter's host in `controller.quorum.voters` must not be `0.0.0.0`.
    RefusesUnroutableVoters "3.8",
    /// A broker holds its defaults for topics against each other.
    ChecksTopicDefaults "3.6",
    /// A node exits if `quorum-state` lists other voters than `controller.quorum.voters`.
    ComparesVotersWithQuorumState "3.3" "3.7",
    /// `advertised.listeners` may hold a controller listener.
    AdvertisesControllerListeners "3.9",
    /// An IPv4 and an IPv6 listener can have the same port.
    SharesPortsAcrossFamilies "3.6",
    /// An item that a list in the configuration repeats counts once.
    MergesRepeatedItems "4.2",
    /// Spaces around the commas of `controller.listener.names` are no part of the names.
    TrimsControllerNames "4.1",
    /// Even on a node that is only a controller, `inter.broker.listener.name` must not name a controller listener.
    ChecksInterBrokerNameOnControllers "4.0",
    /// A group's heartbeat interval must be below its session timeout.
    ChecksGroupHeartbeats "4.0",
    /// Tiered storage cannot be used with several `log.dirs`.
    TiersOneDiskOnly "3.6" "3.7",
    /// Every start fails on a level in `bootstrap.checkpoint` that the release does not know, even if the log has its own.
    AlwaysReadsBootstrapLevel "3.3" "3.9",
    /// The first leader takes its bootstrap records from the checkpoint at offset 0, if that has any.
    BootstrapsFromZeroCheckpoint "4.4",
    /// Records in the checkpoint at offset 0 count as committed state, though no log holds them.
    LoadsZeroCheckpointAsState "3.9" "4.2",
}

impl Release {
    pub fn has(self, behaviour: Behaviour) -> bool {
        let release = |name: &&str| Self::named(name).expect("the table of behaviours names known releases");
        let mut span = behaviour.span().iter().map(release);
        span.next().is_some_and(|since| since <= self) && span.next().is_none_or(|until| self <= until)
    }
}

impl Behaviour {
    /// The releases that have it, oldest first.
    pub fn releases(self) -> Vec<Release> {
        RELEASES.into_iter().filter(|release| release.has(self)).collect()
    }

    /// Whether all of these releases have it, or none does. `None` if they differ, or if there are none.
    pub fn holds_on(self, releases: &[Release]) -> Option<bool> {
        let first = releases.first()?.has(self);
        releases.iter().all(|release| release.has(self) == first).then_some(first)
    }
}
