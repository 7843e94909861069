package harness;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One Kafka server in a child JVM. Changes to its settings take effect at its next start. */
public final class Node {
    /** The name of the controller listener. */
    public static final String CONTROLLER = "CONTROLLER";
    /** The name of a broker's first listener, which other brokers use too. */
    public static final String PLAIN = "PLAIN";
    /** What a controller logs when it has won an election. */
    public static final String ACTIVE = "Becoming the active controller";

    static final String STARTED = "Kafka Server started";
    private static final Map<String, String> SMALL_AND_QUICK = Map.ofEntries(
        Map.entry("background.threads", "2"),
        Map.entry("broker.heartbeat.interval.ms", "300"),
        Map.entry("controller.quorum.append.linger.ms", "5"),
        Map.entry("controller.quorum.fetch.timeout.ms", "3000"),
        Map.entry("group.initial.rebalance.delay.ms", "0"),
        Map.entry("initial.broker.registration.timeout.ms", "180000"),
        Map.entry("log.cleaner.dedupe.buffer.size", "2097152"),
        Map.entry("log.index.size.max.bytes", "4096"),
        Map.entry("num.io.threads", "2"),
        Map.entry("num.network.threads", "1"),
        Map.entry("offsets.topic.num.partitions", "1"),
        Map.entry("offsets.topic.replication.factor", "1"),
        Map.entry("transaction.state.log.min.isr", "1"),
        Map.entry("transaction.state.log.num.partitions", "1"),
        Map.entry("transaction.state.log.replication.factor", "1"));

    /** How a start ended: ready, or exited with this status. */
    public record Outcome(boolean ready, int exit, String log) { }

    private final Cluster cluster;
    private final int id;
    private final boolean controller;
    private final boolean broker;
    private final Map<String, Integer> ports = new LinkedHashMap<>();
    private final Map<String, String> protocols = new LinkedHashMap<>(Map.of(CONTROLLER, "PLAINTEXT", PLAIN, "PLAINTEXT"));
    private final Map<String, String> settings = new LinkedHashMap<>();
    private List<Path> dirs;
    private Child process;

    Node(Cluster cluster, int id, boolean controller, boolean broker) {
        this.cluster = cluster;
        this.id = id;
        this.controller = controller;
        this.broker = broker;
        dirs = List.of(cluster.dir().resolve("node-" + id));
        if (broker) {
            ports.put(PLAIN, Ports.free());
        }
        if (controller) {
            ports.put(CONTROLLER, Ports.free());
        }
    }

    /** Sets a property, over the harness's and the cluster's. Null leaves it out. */
    public Node set(String key, Object value) {
        settings.put(key, value == null ? null : value.toString());
        return this;
    }

    /** Adds a listener on a free port, or changes one's protocol. For a broker, CONTROLLER only sets how it connects. */
    public Node listener(String name, String securityProtocol) {
        protocols.put(name, securityProtocol);
        if (controller || !name.equals(CONTROLLER)) {
            ports.computeIfAbsent(name, unused -> Ports.free());
        }
        return this;
    }

    /** Moves every listener to a new port. */
    public Node changePorts() {
        ports.replaceAll((name, old) -> Ports.free());
        return this;
    }

    /** Uses these log directories, which may hold data already. The first holds the metadata log. */
    public Node dirs(Path... logDirs) {
        dirs = List.of(logDirs);
        return this;
    }

    /** Adds a log directory beside the first. */
    public Node addDisk() {
        dirs = new ArrayList<>(dirs);
        dirs.add(cluster.dir().resolve("node-" + id + "-disk-" + (dirs.size() + 1)));
        return this;
    }

    public int id() {
        return id;
    }

    public boolean isController() {
        return controller;
    }

    public boolean isBroker() {
        return broker;
    }

    public Path dir() {
        return dirs.get(0);
    }

    public List<Path> dirs() {
        return List.copyOf(dirs);
    }

    public Path metadataDir() {
        return dir().resolve("__cluster_metadata-0");
    }

    /** A listener's host and port. */
    public String address(String listener) {
        Check.that(ports.containsKey(listener), "node " + id + " has no listener " + listener);
        return Ports.HOST + ":" + ports.get(listener);
    }

    /** Writes the node's properties file as things stand, and returns its path. */
    public Path config() throws IOException {
        Map<String, String> all = new TreeMap<>(SMALL_AND_QUICK);
        all.put("node.id", String.valueOf(id));
        all.put("process.roles", broker && controller ? "broker,controller" : broker ? "broker" : "controller");
        all.put("log.dirs", join(dirs, Path::toString));
        all.put("listeners", join(List.copyOf(ports.keySet()), name -> name + "://" + address(name)));
        all.put("listener.security.protocol.map", join(protocols.keySet().stream().sorted().toList(), name -> name + ":" + protocols.get(name)));
        all.put("controller.listener.names", CONTROLLER);
        if (broker) {
            all.put("inter.broker.listener.name", PLAIN);
        }
        all.putAll(cluster.quorumSettings());
        all.putAll(cluster.settings);
        all.putAll(settings);
        String text = all.entrySet().stream().filter(entry -> entry.getValue() != null)
            .map(entry -> entry.getKey() + "=" + entry.getValue().replace("\\", "\\\\").replace("\n", "\\n") + "\n").collect(Collectors.joining());
        return Files.writeString(cluster.dir().resolve("node-" + id + ".properties"), text, StandardCharsets.ISO_8859_1);
    }

    /** Runs Kafka's formatter with the cluster's id and these extra arguments. */
    public Node format(Object... arguments) throws Exception {
        List<String> words = Command.flatten("format", "--config", config(), "--cluster-id=" + cluster.id(), arguments);
        if (!Kafka.atLeast("3.9")) {
            InProcess.run(Tool.STORAGE, words).expectExit(0);
            return this;
        }
        // Newer formatters can be called without exiting.
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Object exit = Class.forName(Tool.STORAGE.mainClass()).getMethod("execute", String[].class, PrintStream.class)
            .invoke(null, words.toArray(String[]::new), new PrintStream(output, true, StandardCharsets.UTF_8));
        Check.equal(0, exit, "exit status of kafka-storage: " + output);
        return this;
    }

    /** Starts the process without waiting, as voters that need each other must. */
    public Node launch() throws Exception {
        Check.that(!isRunning(), "node " + id + " is already running");
        Jvm.archiveClasses(cluster.scope);
        process = Jvm.server(cluster.scope, "kafka.Kafka", config()).start();
        return this;
    }

    /** Starts it, and fails unless it becomes ready. */
    public Node start() throws Exception {
        return launch().awaitReady();
    }

    /** Starts it, and waits until it is ready or has exited. */
    public Outcome tryStart() throws Exception {
        return launch().outcome();
    }

    public Node awaitReady() throws Exception {
        Outcome outcome = outcome();
        Check.that(outcome.ready(), "node " + id + " exited with " + outcome.exit() + ":\n" + Check.tail(outcome.log()));
        return this;
    }

    /** Waits until the log of the current start matches. */
    public void awaitLog(String regex) throws Exception {
        Pattern pattern = Pattern.compile(regex);
        Check.eventually("node " + id + " to log " + regex, () -> !isRunning() || pattern.matcher(log()).find());
        Check.that(pattern.matcher(log()).find(), "node " + id + " exited without logging " + regex + ":\n" + Check.tail(log()));
    }

    /** Waits until the node exits by itself. */
    public Result awaitExit() throws Exception {
        return process.await(Check.PATIENCE);
    }

    /** What the latest start has logged. */
    public String log() throws IOException {
        return process.stderr();
    }

    public boolean isRunning() {
        return process != null && process.isAlive();
    }

    /** Shuts it down cleanly, if it runs. */
    public void stop() throws Exception {
        if (isRunning()) {
            process.stop();
        }
    }

    /** Crashes it, if it runs. */
    public void kill() throws InterruptedException {
        if (isRunning()) {
            process.kill();
        }
    }

    public void pause() throws Exception {
        process.signal("STOP");
    }

    public void resume() throws Exception {
        process.signal("CONT");
    }

    /** A cluster's only controller is ready when it is active, for only then has it replayed its whole log. */
    private Outcome outcome() throws Exception {
        boolean mustLead = cluster.controllers().equals(List.of(this));
        Check.eventually("node " + id + " to start or exit", () -> {
            String log = log();
            return !isRunning() || log.contains(STARTED) && (!mustLead || log.contains(ACTIVE));
        });
        return isRunning() ? new Outcome(true, 0, log()) : new Outcome(false, awaitExit().exit(), log());
    }

    private static <T> String join(List<T> items, Function<T, String> text) {
        return items.stream().map(text).collect(Collectors.joining(","));
    }
}
