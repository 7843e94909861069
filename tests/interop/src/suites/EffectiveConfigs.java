package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Cluster;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;

/** Holds {@code show configs --effective} against the Admin API, as one place after another sets values. */
@Runs(tier = Tier.FULL)
public final class EffectiveConfigs implements Suite {
    private static final ConfigResource TOPIC = new ConfigResource(ConfigResource.Type.TOPIC, "orders");
    private static final ConfigResource BROKER = new ConfigResource(ConfigResource.Type.BROKER, "1");
    private static final ConfigResource ALL_BROKERS = new ConfigResource(ConfigResource.Type.BROKER, "");

    @Override
    public void run(Scope suite) throws Exception {
        Cluster cluster = suite.cluster(Cluster.Quorum.STATIC);
        Node node = cluster.combined(1).set("log.retention.minutes", 90).set("log.retention.hours", 3).set("log.roll.hours", 2)
            .set("log.cleanup.policy", "compact, delete").set("log.preallocate", "FALSE").set("log.cleaner.min.cleanable.ratio", ".25")
            .set("log.flush.scheduler.interval.ms", 50_000).set("message.max.bytes", "+0100000").set("plugin.own.key", "x");
        cluster.format().start();
        Admin admin = cluster.admin();
        admin.createTopics(List.of(new NewTopic(TOPIC.name(), 1, (short) 1))).all().get();
        Check.eventually("the topic", () -> describe(admin, TOPIC) != null);

        suite.test("from the file", test -> compare(test, node, admin));
        set(admin, ALL_BROKERS, Map.of("log.retention.ms", "-7", "message.max.bytes", "200000", "log.roll.jitter.ms", "5"));
        suite.test("stored for all brokers", test -> compare(test, node, admin));
        set(admin, BROKER, Map.of("log.retention.ms", "7200000", "log.roll.ms", "600000", "listener.name.plain.max.connections", "500"));
        suite.test("stored for the broker", test -> compare(test, node, admin));
        set(admin, TOPIC, Map.of("retention.ms", " 1000", "cleanup.policy", "delete , compact", "unclean.leader.election.enable", "TRUE"));
        suite.test("stored for the topic", test -> compare(test, node, admin));
    }

    private static void set(Admin admin, ConfigResource resource, Map<String, String> values) throws Exception {
        for (Map.Entry<String, String> value : values.entrySet()) {
            ConfigResource seenAs = resource == ALL_BROKERS ? BROKER : resource;
            ConfigEntry before = describe(admin, seenAs).get(value.getKey());
            AlterConfigOp change = new AlterConfigOp(new ConfigEntry(value.getKey(), value.getValue()), AlterConfigOp.OpType.SET);
            admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all().get();
            Check.eventually(value.getKey(), () -> {
                ConfigEntry now = describe(admin, seenAs).get(value.getKey());
                return now != null && (before == null || now.source() != before.source() && !now.value().equals(before.value()));
            });
        }
    }

    private static Config describe(Admin admin, ConfigResource resource) throws Exception {
        return admin.describeConfigs(List.of(resource)).all().get().get(resource);
    }

    private static void compare(Scope test, Node node, Admin admin) throws Exception {
        List<String> differences = new ArrayList<>();
        for (ConfigResource resource : List.of(TOPIC, BROKER)) {
            Map<String, JsonNode> shown = new HashMap<>();
            String selector = resource == TOPIC ? "--topic" : "--broker";
            test.kraftlog("show", "configs", node.config(), "--effective", selector, resource.name(), "-o", "jsonl").ok().rows()
                .forEach(row -> shown.put(row.get("name").asText(), row));
            for (ConfigEntry entry : describe(admin, resource).entries()) {
                JsonNode row = shown.get(entry.name());
                String wanted = entry.source() + " " + (entry.isSensitive() ? "" : entry.value());
                String got = row == null ? "nothing" : row.get("source").asText() + " " + (entry.isSensitive() ? "" : row.get("value").asText());
                if (!wanted.equals(got)) {
                    differences.add(entry.name() + ": wanted " + wanted + ", got " + got);
                }
            }
        }
        Check.that(differences.isEmpty(), String.join("\n", differences));
    }
}
