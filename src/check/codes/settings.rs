//! The codes of findings about stored settings, and about what keeps nodes from each other.

use super::code::codes;

codes! {
    group: "stored-settings-and-access",
    StoredSettingRefused "stored-setting-refused" Error {
        means: "The metadata stores a topic's config with a value that Kafka does not accept, as when a newer release \
            allows less than the one that stored it. It is a warning where only some releases refuse, and the node \
            is not known to run one of them.",
        kafka: "Every broker exits, also one that does not hold the topic. A broker that has yet to fetch the value \
            can start once more.",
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
        means: "A TLS listener names a key store or trust store that does not exist, or that is not in the stated \
            format. Or a listener that the other nodes use has no key store. It is a warning for a stored setting. \
            kraftlog looks at a path only if it is absolute, and the node's directory lies where its configuration \
            says.",
        kafka: "It refuses to start if `server.properties` names the bad file, or if the listener between brokers has no \
            key store. If a stored setting names a missing file, Kafka keeps the stores of `server.properties`.",
        next: "put the file back, or correct the path",
    }
    NodeCannotLogIn "node-cannot-log-in" Error {
        means: "The other nodes will not accept this node's login. Its SCRAM user is not in the metadata, its PLAIN user \
            is not in their files, or the password differs. Or it connects to the controllers with a protocol or a \
            SASL mechanism that they do not offer.",
        kafka: "A broker that cannot log in to the controllers exits. One that cannot log in to other brokers starts, \
            but copies no messages.",
        next: "correct the login, or add the user with `kraftlog produce`",
    }
    NodeLockedOut "node-locked-out" Error {
        means: "Kafka's StandardAuthorizer denies a node the operation `CLUSTER_ACTION`, which a node needs for all work \
            with other nodes. `allow.everyone.if.no.acl.found` helps only until the cluster has its first ACL, for \
            any user. With several voters an ACL is not enough: the voters must be in `super.users`. It is a warning \
            if no controller's file was given.",
        kafka: "A broker that the controllers lock out exits. Voters that are no super users elect no leader.",
        next: "add the nodes' own principals to super.users on every node",
    }
}
