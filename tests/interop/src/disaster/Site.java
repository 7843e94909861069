package disaster;

import generate.Dice;
import harness.Check;
import harness.Cluster;
import harness.Kafka;
import harness.Node;
import harness.Scope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.metadata.PartitionRegistration;
import startup.Embedded;

/** A cluster whose nodes run inside this JVM, where a start is cheap and each node's metadata can be read. */
final class Site {
    static final String OFFSETS_TOPIC = "__consumer_offsets";
    static final int OFFSETS_PARTITIONS = 3;

    enum Stop { CLEAN, CRASH, POWER_CUT }

    final Scope scope;
    final Cluster cluster;
    private final Dice dice;
    private final Map<Node, Embedded> running = new LinkedHashMap<>();

    Site(Scope scope, Scenario scenario) throws Exception {
        this.scope = scope;
        dice = scenario.dice("stops");
        cluster = scope.cluster(scenario.quorum())
            .set("auto.create.topics.enable", false)
            .set("auto.leader.rebalance.enable", false)
            .set("broker.heartbeat.interval.ms", 200)
            .set("broker.session.timeout.ms", 2500)
            .set("log.cleaner.backoff.ms", 1000)
            .set("log.segment.delete.delay.ms", 3_600_000)
            .set("metadata.log.max.record.bytes.between.snapshots", 4096)
            .set("offsets.topic.num.partitions", OFFSETS_PARTITIONS)
            .set("offsets.topic.replication.factor", 3)
            .set("replica.fetch.backoff.ms", 200)
            .set("replica.fetch.wait.max.ms", 200)
            .set("transaction.state.log.num.partitions", 2)
            .set("transaction.state.log.replication.factor", 3);
        if (Kafka.atLeast("4.0")) {
            cluster.set("group.consumer.min.heartbeat.interval.ms", 100).set("group.consumer.heartbeat.interval.ms", 100);
        }
        switch (scenario.layout()) {
            case ONE_CONTROLLER -> cluster.controller(1);
            case THREE_CONTROLLERS -> List.of(1, 2, 3).forEach(cluster::controller);
            case COMBINED -> List.of(11, 12, 13).forEach(cluster::combined);
        }
        if (cluster.brokers().isEmpty()) {
            List.of(11, 12, 13).forEach(cluster::broker);
        }
        if (Kafka.atLeast("3.8")) {
            dice.pick(cluster.brokers()).addDisk();
        }
        cluster.format();
    }

    /** Adds a line to story.txt, which tells whoever looks into a failure what was done. */
    void note(String event) throws IOException {
        String line = LocalTime.now().truncatedTo(ChronoUnit.MILLIS) + " " + event + "\n";
        Files.writeString(scope.dir().resolve("story.txt"), line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    boolean isRunning(Node node) {
        return running.containsKey(node);
    }

    List<Node> runningBrokers() {
        return cluster.brokers().stream().filter(this::isRunning).toList();
    }

    List<Node> stoppedBrokers() {
        return cluster.brokers().stream().filter(node -> !isRunning(node)).toList();
    }

    Embedded server(Node node) {
        return running.get(node);
    }

    /** Starts those of the nodes that are stopped: the controllers together, and then the brokers together. */
    void start(List<Node> nodes) throws Exception {
        startTogether(nodes.stream().filter(Node::isController).toList());
        if (hasQuorum()) {
            awaitActiveController();
        }
        startTogether(nodes);
    }

    /** Starts a node if it is stopped, without waiting for it. */
    void launch(Node node) throws IOException {
        if (!isRunning(node)) {
            note("start node " + node.id());
            running.put(node, Embedded.launch(scope, node.config()));
        }
    }

    void awaitActiveController() throws Exception {
        Check.eventually("an active controller", () -> {
            requireNoExit();
            return cluster.controllers().stream().filter(this::isRunning).anyMatch(node -> server(node).isWriting());
        });
    }

    /** Stops a node in a random way. */
    void stop(Node node) throws Exception {
        stop(node, dice.pick(List.of(Stop.CLEAN, Stop.CLEAN, Stop.CRASH, Stop.POWER_CUT)));
    }

    void stop(Node node, Stop way) throws Exception {
        note("stop node " + node.id() + ": " + way);
        Embedded server = server(node);
        // A broker that stops cleanly waits five minutes for a controller.
        if (node.isBroker() && (way != Stop.CLEAN || !hasQuorum())) {
            server.disconnect();
        }
        running.remove(node);
        if (way == Stop.CLEAN || !node.isBroker()) {
            server.stop();
        } else {
            Crash.crash(node, server);
        }
        if (way == Stop.POWER_CUT) {
            Crash.tearLastWrites(node, dice);
        }
    }

    /** Stops every node, in random order and ways. */
    void stopAll() throws Exception {
        for (Node node : dice.shuffled(cluster.nodes())) {
            if (isRunning(node)) {
                stop(node);
            }
        }
    }

    /** Stops every node at once, leaving whole files, without the elections of an orderly shutdown. */
    void halt() throws InterruptedException {
        runningBrokers().forEach(node -> server(node).disconnect());
        for (Embedded server : running.values()) {
            server.stop();
        }
        running.clear();
    }

    /** The newest metadata that a running controller has. */
    MetadataImage image() {
        return cluster.controllers().stream().filter(this::isRunning).map(node -> server(node).image())
            .max(Comparator.comparingLong(MetadataImage::offset)).orElseThrow();
    }

    /** Every partition in the controllers' metadata, in a fixed order. */
    Map<TopicPartition, PartitionRegistration> partitions() {
        return partitions(image());
    }

    private static Map<TopicPartition, PartitionRegistration> partitions(MetadataImage image) {
        Map<TopicPartition, PartitionRegistration> all = new TreeMap<>(Comparator.comparing(TopicPartition::toString));
        image.topics().topicsByName().forEach((name, topic) ->
            topic.partitions().forEach((index, partition) -> all.put(new TopicPartition(name, index), partition)));
        return all;
    }

    /** Waits until stopped brokers are fenced, running ones are in every ISR that they can join, and all of them know it. */
    void settle() throws Exception {
        Check.eventually("the cluster to settle", () -> {
            requireNoExit();
            MetadataImage image = image();
            for (Node broker : cluster.brokers()) {
                boolean isActive = image.cluster().broker(broker.id()) != null && !image.cluster().broker(broker.id()).fenced();
                expect(isActive == isRunning(broker), "broker " + broker.id() + (isActive ? " is not fenced" : " is not active"));
            }
            for (Node broker : runningBrokers()) {
                // One that has kept a snapshot of lost metadata is active all the same, and never agrees.
                MetadataImage known = server(broker).image();
                boolean agrees = known.topics().equals(image.topics()) && known.cluster().brokers().equals(image.cluster().brokers());
                expect(agrees, "broker " + broker.id() + " has other metadata than the controller");
            }
            partitions(image).forEach((name, partition) -> expect(isSettled(partition), name + " is " + partition));
            return true;
        });
    }

    /** A client's settings: the running brokers, short pauses, and these. */
    Map<String, Object> client(Map<String, ?> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", bootstrapServers());
        all.put("retry.backoff.ms", 30);
        all.put("reconnect.backoff.max.ms", 200);
        return all;
    }

    String bootstrapServers() {
        return runningBrokers().stream().map(node -> node.address(Node.PLAIN)).collect(Collectors.joining(","));
    }

    Admin admin() {
        return Admin.create(client(Map.of("default.api.timeout.ms", (int) Check.PATIENCE.toMillis())));
    }

    private boolean isSettled(PartitionRegistration partition) {
        List<Integer> up = runningBrokers().stream().map(Node::id).filter(ids(partition.replicas)::contains).toList();
        boolean areAllUp = up.size() == partition.replicas.length;
        if (partition.leader < 0) {
            return !areAllUp;
        }
        boolean isMoving = partition.addingReplicas.length + partition.removingReplicas.length > 0;
        return up.contains(partition.leader) && ids(partition.isr).containsAll(up) && !(areAllUp && isMoving);
    }

    static List<Integer> ids(int[] brokers) {
        return Arrays.stream(brokers).boxed().toList();
    }

    /** Unlike a plain "not yet", this leaves a reason for the report when the wait ends. */
    private static void expect(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }

    private boolean hasQuorum() {
        return 2 * cluster.controllers().stream().filter(this::isRunning).count() > cluster.controllers().size();
    }

    private void startTogether(List<Node> nodes) throws Exception {
        for (Node node : nodes) {
            launch(node);
        }
        for (Node node : nodes) {
            server(node).startsOrExits();
        }
        requireNoExit();
    }

    private void requireNoExit() {
        running.forEach((node, server) -> Check.that(!server.hasExited(), "node " + node.id() + " exited: " + server.fault()));
    }
}
