package suites;

import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Kafka;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import harness.Tool;
import java.nio.file.Files;
import java.util.List;
import org.apache.kafka.clients.admin.NewTopic;

/** The harness itself can run this release's nodes and tools. */
@Runs(tier = Tier.FULL)
public final class Nodes implements Suite {
    @Override
    public void run(Scope suite) throws Exception {
        Cluster cluster = suite.cluster(Kafka.atLeast("3.9") ? Cluster.Quorum.DYNAMIC : Cluster.Quorum.STATIC);
        Node node = cluster.combined(1);
        cluster.format().start();

        suite.test("a topic reaches the metadata log", test -> {
            cluster.admin().createTopics(List.of(new NewTopic("orders", 1, (short) 1))).all().get();
            Check.contains(test.tool(Tool.DUMP_LOG, "--cluster-metadata-decoder", "--files", Dirs.list(node.metadataDir(), ".log").get(0))
                .ok().stdout(), "\"name\":\"orders\"");
        });
        suite.test("a refused start gives its exit status and log", test -> {
            node.stop();
            Files.delete(node.dir().resolve("meta.properties"));
            Node.Outcome outcome = node.tryStart();
            Check.equal(1, outcome.exit(), "exit status");
            Check.contains(outcome.log(), "meta.properties");
        });
    }
}
