package suites;

import formatting.Login;
import generate.Level;
import harness.Check;
import harness.Cluster;
import harness.Kafka;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import harness.Tool;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/** Every release starts on what {@code storage format} writes for it, with the features and users that were asked for. */
@Runs(tier = Tier.FULL)
public final class StorageStarts implements Suite {
    private static final int OLDEST_LEVEL = 7;

    @Override
    public void run(Scope suite) {
        suite.test("a static quorum at this release's level", test -> {
            Cluster cluster = test.cluster(Cluster.Quorum.STATIC);
            Node node = cluster.combined(1).addDisk();
            Login.listen(node);
            format(test, cluster, node, "-r", Kafka.LINE, Kafka.atLeast("3.5") ? Login.ARGUMENTS : List.of());
            serves(test, cluster.start(), Level.HIGHEST);
            if (Kafka.atLeast("3.5")) {
                Login.check(cluster, node);
            }
        });
        suite.test("the oldest level, with metadata.log.dir", test -> {
            Cluster cluster = test.cluster(Cluster.Quorum.STATIC);
            format(test, cluster, cluster.combined(1).set("metadata.log.dir", cluster.dir().resolve("metadata")), "-r", "3.3");
            serves(test, cluster.start(), OLDEST_LEVEL);
        });
        if (Kafka.atLeast("3.9")) {
            suite.test("two first voters, a broker, and a controller that joins", StorageStarts::dynamicQuorum);
        }
    }

    private static void dynamicQuorum(Scope test) throws Exception {
        Cluster cluster = test.cluster(Cluster.Quorum.DYNAMIC);
        List<Node> voters = List.of(cluster.controller(1), cluster.controller(2));
        Node broker = cluster.broker(11);
        Login.listen(broker);
        StringBuilder list = new StringBuilder();
        for (Node voter : voters) {
            list.append(voter.id() + "@" + voter.address(Node.CONTROLLER) + ":" + test.kraftlog("storage", "random-uuid").ok().stdout().strip() + ",");
        }
        for (Node voter : voters) {
            format(test, cluster, voter, "-r", Kafka.LINE, "--initial-controllers", list, Login.ARGUMENTS);
        }
        format(test, cluster, broker, "-r", Kafka.LINE);
        serves(test, cluster.start(), Level.HIGHEST);
        Login.check(cluster, broker);

        Node joiner = cluster.controller(3);
        format(test, cluster, joiner, "-r", Kafka.LINE, "--no-initial-controllers");
        joiner.start();
        Admin admin = cluster.admin();
        Check.eventually("a third voter", () -> {
            test.tool(Tool.METADATA_QUORUM, "--bootstrap-server", cluster.bootstrapServers(), "--command-config", joiner.config(), "add-controller").run();
            return admin.describeMetadataQuorum().quorumInfo().get().voters().size() == 3;
        });
    }

    private static void format(Scope test, Cluster cluster, Node node, Object... flags) throws Exception {
        test.kraftlog("storage", "format", "-c", node.config(), "-t", cluster.id(), flags).ok();
    }

    /** The cluster has the levels that {@code version-mapping} promises, and takes a write. */
    private static void serves(Scope test, Cluster cluster, int level) throws Exception {
        Map<String, Integer> wanted = new TreeMap<>();
        for (String line : test.kraftlog("storage", "version-mapping", "-r", level == OLDEST_LEVEL ? "3.3" : Kafka.LINE).ok().stdout().split("\n")) {
            wanted.put(line.split("=")[0], Integer.valueOf(line.split("[= ]")[1]));
        }
        Check.equal(level, wanted.get("metadata.version"), "the level of version-mapping");
        Admin admin = cluster.admin();
        admin.createTopics(List.of(new NewTopic("orders", 1, (short) 1))).all().get();
        Map<String, Integer> got = new TreeMap<>();
        admin.describeFeatures().featureMetadata().get().finalizedFeatures().forEach((name, range) -> got.put(name, (int) range.maxVersionLevel()));
        for (Map<String, Integer> levels : List.of(wanted, got)) {
            // The kind of quorum decides kraft.version.
            levels.entrySet().removeIf(feature -> feature.getValue() == 0 || feature.getKey().equals("kraft.version"));
        }
        Check.equal(wanted, got, "finalized features");
    }
}
