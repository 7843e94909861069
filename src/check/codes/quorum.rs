//! The codes of findings about the quorum and the configuration.

use super::code::codes;

codes! {
    group: "quorum-and-configuration",
    MisreadProperty "misread-property" Warning {
        means: "Kafka reads a properties file otherwise than it looks: a byte order mark hides the first key, \
            UTF-8 is read as Latin-1, a repeated key overrides an earlier one, or an id keeps a trailing space. \
            A file in UTF-16 is an error.",
        kafka: "It refuses to start on a file in UTF-16.",
        next: "save the file as ASCII without a byte order mark, with each key once and \\uXXXX for other characters",
    }
    IndirectSettings "indirect-settings" Note {
        means: "The start depends on something that kraftlog cannot see, so the node is only partly checked. That can be \
            the class of a plug-in, a login in a JAAS file, or ZooKeeper. It can also be a value from a template, or \
            from a config provider that fails here or that only Kafka can run. No provider is run for a file in an \
            archive.",
        next: "run check with Kafka's environment and user, or on a copy of the file with the values filled in",
    }
    BadSetting "bad-setting" Error {
        means: "A value does not fit the type or range of its key, or two settings do not fit each other. Or the roles, \
            the node id, the voters or the listeners are missing. It is a warning if only some releases refuse, and \
            the node is not known to run one of them. It is also a warning for a time or size that is far too \
            small or too large, for a class that looks misspelt, and if tiered storage is off while a topic uses it.",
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
        kafka: "It starts. A node whose list is wrong may find no leader, or elect one of its own.",
        next: "give every node the same controller.quorum.voters",
    }
    QuorumStateVoters "quorum-state-voters" Error {
        means: "`controller.quorum.voters` lists other ids than the node's `quorum-state`, and the node may run Kafka \
            3.7 or older. It is a warning unless it is known to.",
        kafka: "Kafka 3.7 and older refuse to start, brokers too.",
        next: "restore the old list; to go on with fewer voters, use `kraftlog recover quorum`",
    }
    VoterCount "voter-count" Warning {
        means: "The quorum has one, two or an even number of voters. One or two survive no failure, and an even \
            number survives no more than one voter fewer would.",
        next: "run three or five controllers",
    }
    EndpointMismatch "endpoint-mismatch" Warning {
        means: "Other nodes look for a voter at another address than the one in its own configuration. Or two nodes have \
            the same address.",
        kafka: "It starts, unless another node has taken the port. The other nodes cannot reach it, unless something \
            forwards that address.",
        next: "restore the old address; if most voters have moved, `kraftlog recover endpoints` rewrites the \
            stored ones",
    }
    MixedQuorumModes "mixed-quorum-modes" Warning {
        means: "A static quorum lists its voters in `controller.quorum.voters`, and a dynamic one keeps them in the log. \
            Here the two are mixed: a node's directory and its configuration disagree, or the nodes of a new cluster \
            were formatted in different ways. It is an error if too few controllers know the voters to elect a \
            leader.",
        kafka: "Voters in the log win over `controller.quorum.voters`. A controller that has neither never leads, and \
            brokers that find no leader exit.",
        next: "use controller.quorum.voters with a static quorum, and controller.quorum.bootstrap.servers with a \
            dynamic one",
    }
    ShortFetchTimeout "short-fetch-timeout" Warning {
        means: "`controller.quorum.fetch.timeout.ms` is below `controller.quorum.election.timeout.ms`, so voters \
            give up on a leader sooner than an election may take.",
        next: "raise the fetch timeout; by default it is twice the election timeout",
    }
}
