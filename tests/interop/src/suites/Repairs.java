package suites;

import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import rescue.Controllers;
import rescue.Runbook;

/** A real controller starts on each repair, with the topics that the repair promised to keep. */
@Runs(tier = Tier.FULL, since = "3.9")
public final class Repairs implements Suite {
    private static final List<String> TOPICS = List.of("covered", "second", "third", "fourth");

    private Path healthy;
    private String clusterId;

    @Override
    public void run(Scope suite) throws Exception {
        // Kafka's own snapshot covers the first topic. Each later one has a segment to itself.
        Cluster cluster = suite.cluster(Cluster.Quorum.DYNAMIC).set("metadata.log.max.snapshot.interval.ms", 1000);
        Node node = cluster.controller(1);
        cluster.format();
        produce(suite, node, topic(TOPICS.get(0)));
        node.start();
        Check.eventually("a snapshot", () -> Dirs.list(node.metadataDir(), ".checkpoint").size() > 1);
        node.stop();
        for (String name : TOPICS.subList(1, 4)) {
            produce(suite, node, topic(name));
        }
        healthy = node.dir();
        clusterId = cluster.id();

        repair(suite, "damage under the snapshot keeps the tail", TOPICS, (copy, runbook) -> {
            flip(file(copy, ".log", 0));
            runbook.run("repair-log");
        });
        repair(suite, "a topic behind the damage is carried forward", List.of("covered", "second", "fourth"), (copy, runbook) -> {
            flip(file(copy, ".log", -2));
            Check.contains(runbook.attempt("repair-log").expectExit(2).stderr(), "--accept-loss");
            acceptLoss(suite, copy);
        });
        repair(suite, "a bare repair cuts off all after the damage", TOPICS.subList(0, 2), (copy, runbook) -> {
            flip(file(copy, ".log", -2));
            Check.contains(acceptLoss(suite, copy, "--bare"), "fourth");
        });
        repair(suite, "another copy restores the damage", TOPICS, (copy, runbook) -> {
            flip(file(copy, ".log", -2));
            Files.write(copy.metadataDir().resolve("quorum-state"), new byte[0]);
            runbook.set("OTHER", healthy).run("restore-log");
        });
        repair(suite, "a gap is padded", List.of("covered", "second", "fourth"), (copy, runbook) -> {
            Files.delete(file(copy, ".log", -2));
            acceptLoss(suite, copy);
        });
        repair(suite, "a log that ends before its snapshot", TOPICS.subList(0, 1), (copy, runbook) -> {
            for (Path segment : Dirs.list(copy.metadataDir(), ".log")) {
                Files.write(segment, new byte[] {1, 2, 3});
            }
            acceptLoss(suite, copy);
        });
        repair(suite, "a snapshot is rebuilt", TOPICS, (copy, runbook) -> {
            flip(file(copy, ".checkpoint", -1));
            runbook.run("recover-snapshot");
        });
        repair(suite, "a poison record is cut off", TOPICS, (copy, runbook) -> acceptLoss(suite, copy, "--cut-at", poison(suite, copy)));
        repair(suite, "a poison record is dropped", TOPICS, (copy, runbook) -> acceptLoss(suite, copy, "--drop", poison(suite, copy)));
        repair(suite, "an undone edit leaves no trace", TOPICS, (copy, runbook) -> {
            produce(suite, copy, "{\"type\":\"RemoveTopic\",\"data\":{\"topic\":\"third\"}}");
            runbook.run("undo");
        });
        repair(suite, "a transaction carries more rows than a batch", TOPICS.subList(0, 3), (copy, runbook) ->
            produce(suite, copy, "{\"type\":\"NoOp\"}\n".repeat(25_000) + "{\"type\":\"RemoveTopic\",\"data\":{\"topic\":\"fourth\"}}"));
        repair(suite, "a quorum is recovered from inside a transaction", TOPICS, (copy, runbook) -> {
            produce(suite, copy, "{\"type\":\"BeginTransaction\"}\n{\"type\":\"RemoveTopic\",\"data\":{\"topic\":\"fourth\"}}");
            for (String step : List.of("collect", "recover-quorum", "install")) {
                runbook.run(step);
            }
        });
        repair(suite, "Kafka loads a written snapshot", TOPICS.subList(0, 3), (copy, runbook) -> {
            Path saved = copy.dir().resolveSibling("saved");
            suite.kraftlog("snapshot", healthy, "--at", "end-1", "--into", saved).ok();
            Dirs.delete(copy.metadataDir());
            Files.move(saved, copy.metadataDir());
        });
    }

    private interface Repair {
        void run(Node copy, Runbook runbook) throws Exception;
    }

    private void repair(Scope suite, String title, List<String> kept, Repair repair) {
        suite.test(title, test -> {
            Cluster cluster = test.cluster(Cluster.Quorum.DYNAMIC).id(clusterId);
            Node copy = cluster.controller(1);
            Dirs.copy(healthy, copy.dir());
            repair.run(copy, new Runbook(test).on(copy));
            test.kraftlog("check", copy.dir()).ok();
            Check.equal(kept, served(Controllers.startAndConnect(cluster, copy)), "the topics that Kafka has");
        });
    }

    /** These logs have no brokers, so there are no disks to give as the runbook does. Returns the plan. */
    private static String acceptLoss(Scope scope, Node node, Object... options) throws Exception {
        return scope.kraftlog("recover", "log", node.dir(), options, "--apply", "--accept-loss").ok().stdout();
    }

    /** Appends a record that stops Kafka, and returns its offset. */
    private static long poison(Scope scope, Node node) throws Exception {
        String row = "{\"type\":\"UnregisterBroker\",\"data\":{\"brokerId\":9,\"brokerEpoch\":1}}";
        long offset = scope.kraftlog("produce", node.dir(), "--unchecked", "--apply", "-o", "json").stdin(row).ok().json().get("firstOffset").asLong();
        Check.equal(1, node.launch().awaitExit().exit(), "Kafka's exit status on the poison record");
        return offset;
    }

    private static List<String> served(Admin admin) throws Exception {
        List<String> found = new ArrayList<>();
        for (String name : TOPICS) {
            ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
            try {
                Check.equal("5000", admin.describeConfigs(List.of(topic)).all().get().get(topic).get("retention.ms").value(), name);
                found.add(name);
            } catch (ExecutionException failure) {
                Check.that(failure.getCause() instanceof UnknownTopicOrPartitionException, failure.toString());
            }
        }
        return found;
    }

    private static String topic(String name) {
        return """
            {"type":"Topic","data":{"name":"NAME"}}
            {"type":"Partition","data":{"topic":"NAME","replicas":[11]}}
            {"type":"Config","data":{"topic":"NAME","name":"retention.ms","value":5000}}
            """.replace("NAME", name);
    }

    private static void produce(Scope scope, Node node, String rows) throws Exception {
        scope.kraftlog("produce", node.dir(), "--apply").stdin(rows).ok();
    }

    /** A negative index counts from the end. */
    private static Path file(Node node, String suffix, int index) throws Exception {
        List<Path> files = Dirs.list(node.metadataDir(), suffix);
        return files.get(Math.floorMod(index, files.size()));
    }

    /** Damages the records of the file's first batch. */
    private static void flip(Path file) throws Exception {
        byte[] bytes = Files.readAllBytes(file);
        bytes[70] ^= 1;
        Files.delete(file);
        Files.write(file, bytes);
    }
}
