package mistakes;

import harness.Dirs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import startup.Embedded;

/** Starts all nodes of a site, and sees what becomes of each and of the messages. */
public final class Start {
    public enum Outcome {
        /** A broker has finished its start; a controller has caught up with a leader. */
        WORKS,
        /** A controller that runs, but is in no working quorum. */
        IDLES,
        /** It never finishes its start. A broker exits when its registration times out. */
        HANGS,
        EXITS,
        /** The trial did not need it. */
        NOT_STARTED
    }

    /** For what is expected to happen. */
    private static final Duration LONG = Duration.ofSeconds(90);
    /** How much longer to wait for what is not. */
    private static final Duration SHORT = Duration.ofSeconds(10);
    private static final Duration EARLY = Duration.ofSeconds(2);

    private final Site site;
    private final Map<Machine, Embedded> running = new LinkedHashMap<>();
    private final Map<Machine, Map<String, Long>> bytesBefore = new LinkedHashMap<>();

    /** Waits long only for the nodes that are expected to work. */
    public Start(Site site, Set<Machine> expected) throws Exception {
        this(site, expected, Set.copyOf(site.machines));
    }

    /** Waits a while for the watched nodes too, and not at all for the others. */
    Start(Site site, Set<Machine> expected, Set<Machine> watched) throws Exception {
        this.site = site;
        for (Machine broker : site.brokers()) {
            bytesBefore.put(broker, messageBytes(broker));
        }
        site.scope.own((AutoCloseable) this::stop);
        // Most nodes that refuse do so at once, and need no other for it.
        if (expected.isEmpty() && watched.size() < site.machines.size()) {
            launch(watched);
            if (await(EARLY, () -> watched.stream().allMatch(this::hasExited))) {
                return;
            }
        }
        launch(site.controllers());
        long sound = site.controllers().stream().filter(expected::contains).count();
        await(2 * sound > site.controllers().size() ? LONG : SHORT,
            () -> leader().isPresent() || hasNoMajority() || watched.stream().allMatch(this::hasExited));
        boolean isLed = leader().isPresent();
        launch(site.machines);
        if (isLed) {
            await(LONG, () -> hasNoMajority() || expected.stream().allMatch(this::isSettled));
        }
        // Without a quorum, a node can only exit, which it does early.
        await(isLed ? SHORT : EARLY, () -> watched.stream().allMatch(this::isSettled));
    }

    public Outcome outcome(Machine machine) {
        Embedded kafka = running.get(machine);
        if (kafka == null) {
            return Outcome.NOT_STARTED;
        }
        if (kafka.hasExited()) {
            return Outcome.EXITS;
        }
        if (!kafka.hasStarted()) {
            return Outcome.HANGS;
        }
        boolean follows = leader().filter(leader -> epoch(kafka) == epoch(leader)).isPresent();
        return machine.isBroker || follows ? Outcome.WORKS : Outcome.IDLES;
    }

    public void stop() throws InterruptedException {
        stopAll(running.values());
    }

    /** A stop is mostly waiting, which the next trial can use. */
    public List<Thread> stopInBackground() {
        return running.values().stream().map(Embedded::stopInBackground).toList();
    }

    public Optional<Embedded> leader() {
        return site.controllers().stream().map(running::get).filter(kafka -> kafka != null && !kafka.hasExited() && leads(kafka)).findFirst();
    }

    /** Waits until each partition has a leader and all its working replicas in sync, and says whether that came about. */
    public boolean replicates(boolean isExpected) throws Exception {
        List<Integer> working = site.brokers().stream().filter(broker -> outcome(broker) == Outcome.WORKS)
            .map(broker -> Integer.valueOf(broker.get("node.id"))).toList();
        return await(isExpected ? LONG : SHORT, () -> leader().filter(leader -> leader.image().topics().topicsByName().values().stream()
            .flatMap(topic -> topic.partitions().values().stream()).allMatch(partition -> working.stream().allMatch(id ->
                !has(partition.replicas, id) || partition.leader >= 0 && has(partition.isr, id)))).isPresent());
    }

    /** The partitions of which a working broker, after a round of retention, holds less than it did before the start. */
    public Set<String> lostPartitions(Machine broker) throws Exception {
        running.get(broker).applyRetention();
        Map<String, Long> before = bytesBefore.get(broker);
        Map<String, Long> now = messageBytes(broker);
        return before.keySet().stream().filter(name -> now.get(name) < before.get(name)).collect(Collectors.toSet());
    }

    @Override
    public String toString() {
        return site.machines.stream().map(machine -> machine + " " + outcome(machine)
            + (outcome(machine) == Outcome.EXITS ? " (" + running.get(machine).fault() + ")" : "")).collect(Collectors.joining("; "));
    }

    /** All at once, so that no voter sees another leave and holds an election. */
    static void stopAll(Collection<Embedded> servers) throws InterruptedException {
        List<Thread> stoppers = servers.stream().map(Embedded::stopInBackground).toList();
        for (Thread stopper : stoppers) {
            stopper.join();
        }
    }

    private void launch(Collection<Machine> machines) {
        machines.forEach(machine -> running.computeIfAbsent(machine, unused -> Embedded.launch(site.scope, machine.config)));
    }

    private boolean hasExited(Machine machine) {
        return outcome(machine) == Outcome.EXITS;
    }

    private boolean hasNoMajority() {
        return 2 * site.controllers().stream().filter(machine -> !hasExited(machine)).count() <= site.controllers().size();
    }

    private boolean isSettled(Machine machine) {
        return outcome(machine) == Outcome.WORKS || outcome(machine) == Outcome.EXITS;
    }

    private static Map<String, Long> messageBytes(Machine broker) throws IOException {
        Map<String, Long> longest = new TreeMap<>();
        for (Path dir : broker.dirs) {
            for (String name : List.of("solo-0", "shared-0")) {
                Path folder = dir.resolve(name);
                List<Path> segments = Files.isDirectory(folder) ? Dirs.list(folder, ".log") : List.of();
                longest.merge(name, segments.stream().mapToLong(segment -> segment.toFile().length()).sum(), Math::max);
            }
        }
        return longest;
    }

    /** A mistake can take the controller's role from a node, which then has no controller to ask. */
    private static boolean leads(Embedded kafka) {
        try {
            return kafka.isWriting();
        } catch (IllegalStateException noController) {
            return false;
        }
    }

    private static int epoch(Embedded kafka) {
        return kafka.image().provenance().lastContainedEpoch();
    }

    private static boolean has(int[] ids, int wanted) {
        return Arrays.stream(ids).anyMatch(id -> id == wanted);
    }

    private static boolean await(Duration limit, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + limit.toNanos();
        while (!condition.call()) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            Thread.sleep(50);
        }
        return true;
    }
}
