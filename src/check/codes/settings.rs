//! The codes of findings about stored settings, and about what keeps nodes from each other.

use super::code::codes;

codes! {
    group: "stored-settings-and-access",
    StoredSettingRefused "stored-setting-refused" Error {
        means: "The metadata stores a topic's config with a value that Kafka does not accept, as when a newer release \
            allows less than the one that stored it. It is a warning where only some releases refuse, and the node \
            is not known to run one of them.",
        kafka: "Every broker exits, also one that does not hold the topic.",
        next: "set a valid value with kafka-configs.sh while the brokers run, or with `kraftlog produce` once they cannot",
    }
    StoredSettingIgnored "stored-setting-ignored" Warning {
        means: "The metadata stores a config that has no effect: the release has dropped its key, reads it only from \
            the file or only for one broker or listener, or does not accept a broker's value. If a broker's stored \
            configs and its file together break a rule, it applies none of them.",
        next: "store a valid value, or set it in server.properties",
    }
    StoredOverride "stored-override" Note {
        means: "A config that is stored for the broker or the cluster has another value than `server.properties`, \
            and wins. It is a warning for the minimum ISR, unclean elections, retention and compaction.",
        next: "correct the file, or remove the stored value with kafka-configs.sh",
    }
    ConnectionsShutOut "connections-shut-out" Error {
        means: "A limit on connections, in the file or stored, is below four for the node, for a listener or for the \
            address of one of the cluster's nodes; or no new connection is allowed at all.",
        kafka: "A broker starts and serves nobody. Brokers that cannot reach a controller exit. Whether a connection \
            gets in before a stored limit applies is a matter of timing.",
        next: "raise the limit, or remove it",
    }
    MissingStore "missing-store" Error {
        means: "A TLS listener names a key or trust store that does not exist, or the controller listener has no key \
            store. It is a warning for a stored setting. Paths are looked at only if they are absolute, and the \
            node's directory lies where its configuration says.",
        kafka: "It refuses to start if `server.properties` names the missing file. If a stored setting does, it \
            keeps the stores of `server.properties`.",
        next: "put the file back, or correct the path",
    }
    NodeCannotLogIn "node-cannot-log-in" Error {
        means: "A node logs in to the others as a SCRAM user that the metadata lacks or has with another password, or \
            connects to the controllers with another protocol than theirs.",
        kafka: "A broker that cannot log in to the controllers exits. One that cannot log in to other brokers starts, \
            but copies no messages.",
        next: "correct the login, or add the user with `kraftlog produce`",
    }
    NodeLockedOut "node-locked-out" Error {
        means: "The StandardAuthorizer denies a node the operation `CLUSTER_ACTION`, which all work between nodes \
            takes. One ACL on the cluster, for anyone, ends `allow.everyone.if.no.acl.found` for it. In a quorum of \
            several voters no ACL is enough: they must be in `super.users`. It is a warning if no \
            controller's file was given.",
        kafka: "A broker that the controllers lock out exits. Voters that are no super users elect no leader.",
        next: "add the nodes' own principals to super.users on every node",
    }
}
