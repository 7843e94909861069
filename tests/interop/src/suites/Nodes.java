package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Cluster;
import harness.Kafka;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import java.util.List;
import oracle.Judge;
import oracle.Segments;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;

/** One real node: kraftlog reads it while it runs, after a crash and after a clean stop. */
@Runs(tier = Tier.QUICK)
public final class Nodes implements Suite {
    @Override
    public void run(Scope suite) throws Exception {
        Cluster cluster = suite.cluster(Kafka.atLeast("3.9") ? Cluster.Quorum.DYNAMIC : Cluster.Quorum.STATIC)
            .set("broker.session.timeout.ms", 3000);
        Node node = cluster.combined(1);
        cluster.format().start();

        suite.test("a running node shows the topic that a client created", test -> {
            Admin admin = cluster.admin();
            Uuid id = admin.createTopics(List.of(new NewTopic("orders", 2, (short) 1))).topicId("orders").get();
            List<JsonNode> rows = test.kraftlog("show", "partitions", node.config(), "-o", "jsonl").ok().rows();
            Check.sameItems(List.of("orders " + id + " 0 [1]", "orders " + id + " 1 [1]"), rows.stream().map(Nodes::describe).toList(), "partitions");
        });
        suite.test("a crashed node", test -> {
            node.kill();
            judge(test, node);
        });
        suite.test("a restarted and stopped node", test -> {
            node.start().stop();
            judge(test, node);
        });
        suite.test("the harness reports a refused start", test -> {
            Files.delete(node.dir().resolve("meta.properties"));
            Node.Outcome outcome = node.tryStart();
            Check.equal(1, outcome.exit(), "exit status");
            Check.contains(outcome.log(), "meta.properties");
        });
    }

    private static String describe(JsonNode partition) {
        return String.join(" ", partition.get("topic").asText(), partition.get("topicId").asText(),
            partition.get("partition").toString(), partition.get("replicas").toString());
    }

    private static void judge(Scope test, Node node) throws Exception {
        new Judge(test, node.dir()).everything(Segments.read(node.metadataDir()));
    }
}
