package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Child;
import harness.Cluster;
import harness.Json;
import harness.Kafka;
import harness.Node;
import harness.Result;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.List;
import live.Copies;
import live.Followers;
import live.Quorums;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/** A live address gives the answers of the node's directory. The node writes no NoOps, so both stand still. */
@Runs(tier = Tier.FULL)
public final class Addresses implements Suite {
    private static final List<String> WHOLE_LOG = List.of("dump", "history all", "timeline");
    private static final List<String> LATER_LOG = List.of("dump --from 1", "history all --from 1", "show records", "show topics",
        "show partitions", "show configs", "show features", "diff --from 2");

    private Node node;
    private String byBroker;

    @Override
    public void run(Scope suite) throws Exception {
        Cluster cluster = suite.cluster(Kafka.atLeast("3.9") ? Cluster.Quorum.DYNAMIC : Cluster.Quorum.STATIC);
        node = cluster.combined(1).set("metadata.max.idle.interval.ms", 0).set("metadata.log.segment.ms", 500)
            .set("metadata.log.max.record.bytes.between.snapshots", 20_000).set("broker.session.timeout.ms", 120_000);
        cluster.format().start();
        byBroker = "kafka://" + cluster.bootstrapServers();
        String byController = "kafka://" + cluster.bootstrapControllers();
        Admin admin = cluster.admin();
        admin.createTopics(List.of(new NewTopic("orders", 3, (short) 1), new NewTopic("gone", 1, (short) 1))).all().get();
        admin.deleteTopics(List.of("gone")).all().get();

        suite.test("a broker's address gives every answer", test -> {
            Check.equal(List.of(), Copies.snapshots(node.metadataDir()), "the leader's snapshots");
            answersAlike(test, byBroker, WHOLE_LOG);
            answersAlike(test, byBroker, LATER_LOG);
            Check.equal(cluster.id(), test.kraftlog("timeline", byBroker, "-o", "jsonl").ok().rows().get(0).get("clusterId").asText(), "the id");
            test.kraftlog("check", byBroker).ok();
        });
        suite.test("a controller's address gives them too, and the cluster's id from 3.7 on", test -> {
            answersAlike(test, byController, List.of("dump", "history all"));
            Result status = test.kraftlog("status", byController, "-o", "json").ok();
            Check.equal(Kafka.atLeast("3.7") ? cluster.id() : null, status.json().get("clusterId").textValue(), "the id");
            Check.equal(!Kafka.atLeast("3.7"), status.stderr().contains("id is unknown"), "the note on the id");
        });
        suite.test("behind a snapshot, only a static quorum's offset 0 is lacking", test -> {
            Quorums.writeConfigs(admin, 40, "snapshot");
            admin.createTopics(List.of(new NewTopic("later", 1, (short) 1))).all().get();
            Check.eventually("a snapshot", () -> !Copies.snapshots(node.metadataDir()).isEmpty());
            answersAlike(test, byBroker, LATER_LOG);
            Check.sameItems(eventsAfterOffsetZero(test, node.dir()), eventsAfterOffsetZero(test, byBroker), "events");
            if (Kafka.atLeast("3.9")) {
                answersAlike(test, byBroker, WHOLE_LOG);
            }
        });
        suite.test("without NoOps, a leader that hangs is noticed by its address alone", test -> {
            Child live = Followers.start(test, "history", "topics", byController, "-o", "jsonl");
            Child directory = Followers.start(test, "history", "topics", node.dir(), "-o", "jsonl");
            Followers.awaitNote(directory, "no regular NoOp records");
            node.pause();
            Followers.awaitNote(live, "the leader is silent: no leader has answered");
            node.resume();
            Followers.awaitNote(live, "a leader is at work again");
            admin.createTopics(List.of(new NewTopic("after-the-pause", 1, (short) 1))).all().get();
            Followers.awaitOutput(live, "after-the-pause");
            Followers.awaitOutput(directory, "after-the-pause");
            Check.that(!directory.stderr().contains("silent"), directory.stderr());
        });
    }

    /** A broker may still write a record between two readings, which earns another try. */
    private void answersAlike(Scope test, String address, List<String> commands) throws Exception {
        for (String command : commands) {
            List<String> words = List.of((command + " --show-secrets -o jsonl").split(" "));
            for (int triesLeft = 2; ; triesLeft--) {
                String wanted = test.kraftlog(words, node.dir()).ok().stdout();
                String got = test.kraftlog(words, address).ok().stdout();
                // Only the election at offset 0 lists a static quorum's voters, and a leader with a snapshot does not serve it.
                if (!Kafka.atLeast("3.9") && !Copies.snapshots(node.metadataDir()).isEmpty()) {
                    wanted = wanted.replace("\"voter\":true", "\"voter\":null");
                }
                if (wanted.equals(got) || triesLeft == 0) {
                    Check.that(!wanted.isEmpty() || command.equals("show configs"), command + " printed nothing");
                    Check.sameText(wanted, got, command);
                    break;
                }
            }
        }
    }

    private static List<JsonNode> eventsAfterOffsetZero(Scope test, Object source) throws Exception {
        return test.kraftlog("timeline", source, "-o", "jsonl").ok().rows().stream()
            .filter(row -> !row.get("kind").asText().equals("incident") && row.get("offset").asLong() > 0)
            .<JsonNode>map(row -> Json.pick(row, "kind", "type", "offset", "endOffset", "topic", "summary", "clusterId")).toList();
    }
}
