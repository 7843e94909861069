package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Cluster;
import harness.Json;
import harness.Kafka;
import harness.Node;
import harness.Result;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import oracle.Replayed;
import oracle.Segments;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import rescue.Controllers;
import rescue.Ledger;
import rescue.Runbook;

/** Real Kafka starts on what `produce` wrote, and serves it. */
@Runs(tier = Tier.QUICK, since = "3.9")
public final class Produce implements Suite {
    private static final String ROWS = """
        {"type":"Topic","data":{"name":"orders"}}
        {"type":"Partition","data":{"topic":"orders","replicas":[1]}}
        {"type":"Partition","data":{"topic":"orders","replicas":[1]}}
        {"type":"Config","data":{"topic":"orders","name":"retention.ms","value":86400000}}
        {"type":"AccessControlEntry","data":{"resourceType":"TOPIC","resourceName":"orders","principal":"User:alice","operation":"READ"}}
        {"type":"UserScramCredential","data":{"name":"alice","mechanism":"SCRAM-SHA-256","password":"test-only"}}
        {"type":"RegisterBroker","data":{"brokerId":7}}
        """;
    private static final ConfigResource ORDERS = new ConfigResource(ConfigResource.Type.TOPIC, "orders");
    private static final AclBinding ACL = new AclBinding(new ResourcePattern(ResourceType.TOPIC, "orders", PatternType.LITERAL),
        new AccessControlEntry("User:alice", "*", AclOperation.READ, AclPermissionType.ALLOW));

    @Override
    public void run(Scope suite) throws Exception {
        Cluster cluster = withAuthorizer(suite).set("sasl.enabled.mechanisms", "SCRAM-SHA-256")
            .set("listener.name.sasl.scram-sha-256.sasl.jaas.config", "org.apache.kafka.common.security.scram.ScramLoginModule required;");
        Node node = cluster.combined(1).listener("SASL", "SASL_PLAINTEXT");
        cluster.format();
        suite.kraftlog("produce", node.config(), "--apply").stdin(ROWS).ok();
        // What a crash in the middle of an edit leaves behind.
        Files.createDirectories(node.dir().resolve("__cluster_metadata-0.kraftlog-delete"));
        cluster.start();

        suite.test("produced topics, configs and ACLs are served", test -> {
            Admin admin = cluster.admin();
            Check.equal(2, admin.describeTopics(List.of("orders")).allTopicNames().get().get("orders").partitions().size(), "partitions");
            serves(admin, "86400000");
            new Ledger(cluster).fill("orders").verify();
        });
        suite.test("a produced user logs in", test -> {
            Admin alice = cluster.admin(Map.of("bootstrap.servers", node.address("SASL"), "security.protocol", "SASL_PLAINTEXT",
                "sasl.mechanism", "SCRAM-SHA-256", "sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"alice\" password=\"test-only\";"));
            Check.equal(Set.of("orders"), alice.listTopics().names().get(), "the topics that alice may see");
        });
        suite.test("a running node is refused", test -> {
            for (List<?> words : List.of(List.of("produce"), List.of("recover", "log"), List.of("recover", "snapshot"), List.of("recover", "undo"),
                    List.of("recover", "endpoints", "--voter", "1@127.0.0.1:1"),
                    List.of("recover", "quorum", "--config", node.config(), "--into", "new"))) {
                Result result = test.kraftlog(words, node.dir(), "--apply").stdin("{\"type\":\"NoOp\"}").run().expectExit(2);
                Check.contains(result.stderr(), "in use by a running process");
            }
        });
        node.stop();
        suite.test("undo is refused once Kafka has written", test ->
            Check.contains(new Runbook(test).on(node).attempt("undo").expectExit(2).stderr(), "has been written since"));

        suite.kraftlog("produce", node.dir(), "--apply").stdin("""
            {"type":"UnregisterBroker","data":{"brokerId":7}}
            {"type":"Config","data":{"topic":"orders","name":"retention.ms","value":1234567}}
            """).ok();
        suite.test("an edit of a log that Kafka wrote is served", test -> {
            node.start();
            serves(cluster.admin(), "1234567");
            node.kill();
        });
        for (List<String> command : List.of(List.of("dump"), List.of("show", "records"))) {
            suite.test(String.join(" ", command) + " reproduces the state in an empty node", test -> {
                Path fixture = Scope.ROOT.resolve("fixtures/kafka-" + Kafka.LINE + "/node-1");
                if (Files.exists(fixture)) {
                    copy(test, command, fixture, withAuthorizer(test));
                }
                Cluster empty = withAuthorizer(test);
                Admin admin = Controllers.startAndConnect(empty, copy(test, command, node.dir(), empty));
                // 3.9's client cannot ask a controller for ACLs.
                Check.equal("1234567", retention(admin), "retention.ms");
            });
        }
    }

    private static Cluster withAuthorizer(Scope scope) throws Exception {
        return scope.cluster(Cluster.Quorum.DYNAMIC)
            .set("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer").set("super.users", "User:ANONYMOUS");
    }

    private static void serves(Admin admin, String retention) throws Exception {
        Check.equal(retention, retention(admin), "retention.ms");
        Check.equal(List.of(ACL), List.copyOf(admin.describeAcls(AclBindingFilter.ANY).values().get()), "ACLs");
    }

    private static String retention(Admin admin) throws Exception {
        return admin.describeConfigs(List.of(ORDERS)).all().get().get(ORDERS).get("retention.ms").value();
    }

    /** Pipes the source into a new controller, and has Kafka's classes replay both logs. */
    private static Node copy(Scope test, List<String> command, Path source, Cluster empty) throws Exception {
        Node target = empty.controller(5);
        empty.format();
        String rows = test.kraftlog(command, source, "-o", "jsonl", "--show-secrets").ok().stdout();
        test.kraftlog("produce", target.dir(), "--apply").stdin(rows).ok();
        Check.sameItems(state(source), state(target.dir()), "the state");
        return target;
    }

    private static List<String> state(Path dir) throws Exception {
        List<JsonNode> rows = new Replayed(Segments.read(dir.resolve("__cluster_metadata-0"))).states().lastEntry().getValue().rows();
        return rows.stream().map(row -> Json.canonical(row).toString()).sorted().toList();
    }
}
