package suites;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.Check;
import harness.Child;
import harness.Cluster;
import harness.Dirs;
import harness.Json;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import live.Copies;
import live.Followers;
import live.Quorums;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/** Followers of an address and of a directory, while the quorum loses its leader, elects another, and loses its majority. */
@Runs(tier = Tier.FULL)
public final class Following implements Suite {
    private static final String SILENT = "the leader is silent";
    private static final String RESUMED = "a leader is at work again";

    private Admin admin;

    @Override
    public void run(Scope suite) throws Exception {
        // The election comes only after the followers have noticed the silence.
        Cluster cluster = suite.cluster(Cluster.Quorum.STATIC).set("controller.quorum.fetch.timeout.ms", 8000)
            .set("metadata.log.segment.ms", 2000).set("metadata.log.max.record.bytes.between.snapshots", 20_000);
        List<Node> voters = List.of(cluster.controller(1), cluster.controller(2), cluster.controller(3));
        Node broker = cluster.broker(11);
        cluster.format().start();
        admin = cluster.admin();
        Check.eventually("the broker to list itself", () -> !admin.describeCluster().nodes().get().isEmpty());
        String address = "kafka://" + cluster.bootstrapServers();
        Path copy = suite.dir().resolve("copy");
        Child history = Followers.start(suite, "history", "all", address, "-o", "jsonl");
        Child timeline = Followers.start(suite, "timeline", address, "-o", "jsonl");
        Child directory = Followers.start(suite, "history", "all", broker.dir(), "-o", "jsonl");
        Child fetch = Followers.start(suite, "fetch", "--bootstrap-controller", cluster.bootstrapControllers(), "--cluster-id", cluster.id(),
            "--into", copy);
        List<Child> all = List.of(history, timeline, directory, fetch);

        suite.test("they go on while segments roll and a snapshot appears", test -> {
            Quorums.writeConfigs(admin, 40, "snapshot");
            Check.eventually("a snapshot and new segments",
                () -> !Copies.snapshots(broker.metadataDir()).isEmpty() && Dirs.list(broker.metadataDir(), ".log").size() > 2);
            createTopic("before", history, timeline, directory);
        });
        suite.test("they tell of a leader that hangs, and go on with the next", test -> {
            Node leader = leader(test, cluster);
            leader.pause();
            System.out.println("  every follower had warned after " + awaitAll(all, SILENT).toMillis() + " ms");
            awaitAll(all, RESUMED);
            Followers.awaitOutput(timeline, "controller-failover");
            leader.resume();
            createTopic("after", history, timeline, directory);
        });
        suite.test("their rows are those of the finished log", test -> {
            for (Child follower : List.of(history, directory)) {
                List<JsonNode> rows = follower.stdout().lines().map(Json::parse).toList();
                rows.forEach(row -> Check.equal(cluster.id(), ((ObjectNode) row).remove("clusterId").asText(), "the id"));
                List<JsonNode> wanted = test.kraftlog("history", "all", broker.dir(), "-o", "jsonl").ok().rows();
                Check.sameItems(wanted.subList(0, rows.size()), rows, "rows");
                Check.that(!follower.stderr().contains("error:"), follower.stderr());
            }
            Copies.awaitTopic(test, copy, "after");
            Copies.sameAs(test, broker, copy);
        });
        suite.test("they tell of a leader that has lost its majority", test -> {
            Node leader = leader(test, cluster);
            for (Node voter : voters) {
                if (voter != leader) {
                    voter.pause();
                }
            }
            // A broker is also sent what is not committed, so its directory grows until the leader gives up.
            System.out.println("  every follower had warned after " + awaitAll(List.of(history, timeline, fetch), SILENT).toMillis() + " ms");
        });
    }

    private void createTopic(String name, Child... followers) throws Exception {
        Check.eventually("topic " + name, () -> admin.listTopics().names().get().contains(name)
            || admin.createTopics(List.of(new NewTopic(name, 1, (short) 1))).all().get() == null);
        for (Child follower : followers) {
            Followers.awaitOutput(follower, "\"topic\":\"" + name + "\"");
        }
    }

    private static Node leader(Scope test, Cluster cluster) throws Exception {
        int id = Quorums.status(test, cluster.bootstrapControllers()).get("leaderId").asInt();
        return cluster.controllers().stream().filter(node -> node.id() == id).findFirst().orElseThrow();
    }

    /** Waits until these words are each follower's latest on the leader's silence. */
    private static Duration awaitAll(List<Child> followers, String words) throws Exception {
        long started = System.nanoTime();
        String opposite = words.equals(SILENT) ? RESUMED : SILENT;
        for (Child follower : followers) {
            Check.eventually("'" + words + "'", () -> follower.stderr().lastIndexOf(words) > follower.stderr().lastIndexOf(opposite));
        }
        return Duration.ofNanos(System.nanoTime() - started);
    }
}
