package harness;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;

/** Real Kafka nodes that share a cluster id and a quorum. Add nodes, then {@link #format} and {@link #start}. */
public final class Cluster {
    /** Where the voters are listed. */
    public enum Quorum {
        /** In {@code controller.quorum.voters}. */
        STATIC,
        /** In the log (Kafka 3.9 and later). */
        DYNAMIC
    }

    final Scope scope;
    final Map<String, String> settings = new LinkedHashMap<>();
    private final Path dir;
    private final Quorum quorum;
    private final List<Node> nodes = new ArrayList<>();
    private String id = randomId();

    Cluster(Scope scope, Path dir, Quorum quorum) {
        this.scope = scope;
        this.dir = dir;
        this.quorum = quorum;
    }

    public Node controller(int nodeId) {
        return add(new Node(this, nodeId, true, false));
    }

    public Node broker(int nodeId) {
        return add(new Node(this, nodeId, false, true));
    }

    public Node combined(int nodeId) {
        return add(new Node(this, nodeId, true, true));
    }

    /** Leaves a node out of the voter lists and bootstrap addresses from now on. */
    public void forget(Node node) {
        nodes.remove(node);
    }

    /** Sets a property on every node. A node's own setting wins. */
    public Cluster set(String key, Object value) {
        settings.put(key, value.toString());
        return this;
    }

    public String id() {
        return id;
    }

    /** Takes the id of an existing cluster, to format nodes that join it. */
    public Cluster id(String clusterId) {
        id = clusterId;
        return this;
    }

    /** The folder that holds each node's {@code node-N} and {@code node-N.properties}. */
    public Path dir() {
        return dir;
    }

    public List<Node> nodes() {
        return List.copyOf(nodes);
    }

    public List<Node> controllers() {
        return nodes.stream().filter(Node::isController).toList();
    }

    public List<Node> brokers() {
        return nodes.stream().filter(Node::isBroker).toList();
    }

    /** Formats every node with Kafka's formatter and these extra arguments. All controllers become voters. */
    public Cluster format(Object... arguments) throws Exception {
        String voters = join(controllers(), node -> node.id() + "@" + node.address(Node.CONTROLLER) + ":" + randomId());
        for (Node node : nodes) {
            node.format(quorum == Quorum.DYNAMIC && node.isController() ? List.of("--initial-controllers", voters) : List.of(), arguments);
        }
        return this;
    }

    /** Starts every node that is not running, and waits until all are ready. */
    public Cluster start() throws Exception {
        startTogether(controllers());
        // A 3.9 broker that starts during a dynamic quorum's first election may never find the active controller.
        if (nodes.stream().anyMatch(node -> !node.isRunning())) {
            Check.eventually("an active controller", this::hasBeenLed);
        }
        startTogether(brokers());
        return this;
    }

    /** Stops every node cleanly, brokers first. */
    public void stop() throws Exception {
        for (Node node : nodes) {
            if (!node.isController()) {
                node.stop();
            }
        }
        for (Node node : controllers()) {
            node.stop();
        }
    }

    /** The plaintext addresses of the running brokers. */
    public String bootstrapServers() {
        return join(brokers().stream().filter(Node::isRunning).toList(), node -> node.address(Node.PLAIN));
    }

    /** The addresses of all controllers. */
    public String bootstrapControllers() {
        return join(controllers(), node -> node.address(Node.CONTROLLER));
    }

    /** A client of the running brokers. */
    public Admin admin() {
        return admin(Map.of("bootstrap.servers", bootstrapServers()));
    }

    /** A client of the controllers (Kafka 3.7 and later). */
    public Admin controllerAdmin() {
        return admin(Map.of("bootstrap.controllers", bootstrapControllers()));
    }

    /** A client with these properties, closed with the cluster's scope. */
    public Admin admin(Map<String, ?> properties) {
        Map<String, Object> all = new HashMap<>(Map.of("default.api.timeout.ms", (int) Check.PATIENCE.toMillis()));
        all.putAll(properties);
        Admin admin = Admin.create(all);
        scope.own((AutoCloseable) () -> admin.close(Duration.ZERO));
        return admin;
    }

    Map<String, String> quorumSettings() {
        return quorum == Quorum.DYNAMIC
            ? Map.of("controller.quorum.bootstrap.servers", bootstrapControllers())
            : Map.of("controller.quorum.voters", join(controllers(), node -> node.id() + "@" + node.address(Node.CONTROLLER)));
    }

    private static void startTogether(List<Node> group) throws Exception {
        for (Node node : group) {
            if (!node.isRunning()) {
                node.launch();
            }
        }
        for (Node node : group) {
            node.awaitReady();
        }
    }

    private boolean hasBeenLed() throws IOException {
        for (Node node : controllers()) {
            if (node.log().contains(Node.ACTIVE)) {
                return true;
            }
        }
        return controllers().isEmpty();
    }

    private Node add(Node node) {
        nodes.add(node);
        return node;
    }

    private static String join(List<Node> nodes, Function<Node, String> text) {
        return nodes.stream().map(text).collect(Collectors.joining(","));
    }

    private static String randomId() {
        return Uuid.randomUuid().toString();
    }
}
