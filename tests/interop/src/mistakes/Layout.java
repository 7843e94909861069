package mistakes;

import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Kafka;
import harness.Node;
import harness.Scope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import startup.Embedded;

/**
 * The stopped clusters that trials copy. Each has messages in {@code solo-0}, which only its first broker holds, and in
 * {@code shared-0}, which all its brokers hold.
 */
public enum Layout {
    /** Node 1 has both roles. */
    COMBINED,
    /** Controller 1, and brokers 11 and 12. From 3.7 on, broker 11 has two disks. */
    BROKERS,
    /** Controllers 1 to 3 in {@code controller.quorum.voters}, and broker 11. */
    STATIC_QUORUM,
    /** The same with the voters in the log. */
    DYNAMIC_QUORUM,
    /** Controller 1, and brokers 11 and 12, which log in as {@code node}: to each other with SCRAM. ACLs are on. */
    SECURED;

    public static final String AUTHORIZER = "org.apache.kafka.metadata.authorizer.StandardAuthorizer";
    public static final String SCRAM_LOGIN =
        "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"node\" password=\"node-pw\";";
    private static final String PLAIN_LOGIN =
        "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"node\" password=\"node-pw\" user_node=\"node-pw\";";
    private static final Map<Layout, Path> MADE = new EnumMap<>(Layout.class);

    public boolean exists() {
        return this != DYNAMIC_QUORUM || Kafka.atLeast("3.9");
    }

    /** The folder of its nodes, which is made once for all suites of a run. */
    Path template(Scope suite) throws Exception {
        if (!MADE.containsKey(this)) {
            MADE.put(this, make(suite));
        }
        return MADE.get(this);
    }

    private Path make(Scope suite) throws Exception {
        // Without no-ops, the logs stay short.
        Cluster cluster = suite.cluster(this == DYNAMIC_QUORUM ? Cluster.Quorum.DYNAMIC : Cluster.Quorum.STATIC)
            .set("metadata.max.idle.interval.ms", 0).set("log.cleaner.enable", false)
            .set("controller.quorum.fetch.timeout.ms", 2000).set("broker.heartbeat.interval.ms", 100);
        addNodes(cluster);
        cluster.format(this == SECURED ? List.of("--add-scram", "SCRAM-SHA-256=[name=node,password=node-pw]") : List.of());

        List<Embedded> controllers = new ArrayList<>();
        for (Node node : cluster.controllers()) {
            controllers.add(Embedded.launch(suite, node.config()));
        }
        Check.eventually("a leader", () -> controllers.stream().anyMatch(Embedded::isWriting));
        List<Embedded> brokers = new ArrayList<>();
        for (Node node : cluster.brokers()) {
            if (!node.isController()) {
                brokers.add(Embedded.start(suite, node));
            }
        }
        write(cluster);
        for (Embedded broker : brokers) {
            broker.stop();
        }
        Start.stopAll(controllers);
        level(cluster.controllers());
        return cluster.dir();
    }

    /** An election during the stop can leave one voter a record ahead, and an edit needs them all alike. */
    private static void level(List<Node> voters) throws IOException {
        String segment = "00000000000000000000.log";
        Node furthest = Collections.max(voters, Comparator.comparing(node -> node.metadataDir().resolve(segment).toFile().length()));
        for (Node voter : voters) {
            if (voter != furthest) {
                byte[] state = Files.readAllBytes(voter.metadataDir().resolve("quorum-state"));
                Dirs.delete(voter.metadataDir());
                Files.write(Dirs.copy(furthest.metadataDir(), voter.metadataDir()).resolve("quorum-state"), state);
            }
        }
    }

    private void addNodes(Cluster cluster) {
        switch (this) {
            case COMBINED -> cluster.combined(1);
            case STATIC_QUORUM, DYNAMIC_QUORUM -> {
                List.of(1, 2, 3).forEach(cluster::controller);
                cluster.broker(11);
            }
            default -> {
                cluster.controller(1);
                List.of(11, 12).forEach(cluster::broker);
            }
        }
        if (this == BROKERS && Kafka.atLeast("3.7")) {
            cluster.brokers().get(0).addDisk();
        }
        if (this == SECURED) {
            cluster.nodes().forEach(node -> node.listener(Node.CONTROLLER, "SASL_PLAINTEXT"));
            cluster.brokers().forEach(node -> node.listener(Node.PLAIN, "SASL_PLAINTEXT")
                .set("sasl.mechanism.inter.broker.protocol", "SCRAM-SHA-256")
                .set("listener.name.plain.sasl.enabled.mechanisms", "SCRAM-SHA-256")
                .set("listener.name.plain.scram-sha-256.sasl.jaas.config", SCRAM_LOGIN));
            cluster.set("authorizer.class.name", AUTHORIZER).set("super.users", "User:node")
                .set("sasl.mechanism.controller.protocol", "PLAIN")
                .set("listener.name.controller.sasl.enabled.mechanisms", "PLAIN")
                .set("listener.name.controller.plain.sasl.jaas.config", PLAIN_LOGIN);
        }
    }

    private void write(Cluster cluster) throws Exception {
        Map<String, Object> client = new HashMap<>(Map.of("bootstrap.servers", cluster.brokers().get(0).address(Node.PLAIN)));
        if (this == SECURED) {
            client.putAll(Map.of("security.protocol", "SASL_PLAINTEXT", "sasl.mechanism", "SCRAM-SHA-256", "sasl.jaas.config", SCRAM_LOGIN));
        }
        List<Integer> brokers = cluster.brokers().stream().map(Node::id).toList();
        Admin admin = cluster.admin(client);
        Check.eventually("the brokers", () -> admin.describeCluster().nodes().get().size() == brokers.size());
        admin.createTopics(List.of(new NewTopic("solo", Map.of(0, brokers.subList(0, 1))), new NewTopic("shared", Map.of(0, brokers)))).all().get();
        admin.close(Duration.ZERO);
        client.put("enable.idempotence", false);
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer())) {
            for (int index = 0; index < 6; index++) {
                producer.send(new ProducerRecord<>(index % 2 == 0 ? "solo" : "shared", "key-" + index, "message " + index)).get();
            }
        }
    }
}
