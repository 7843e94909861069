package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Child;
import harness.Cluster;
import harness.Node;
import harness.Ports;
import harness.Result;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Path;
import java.util.List;
import live.Copies;
import live.Quorums;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** metadata-quorum and fetch against one node that has a plaintext, a mutual TLS and a SASL listener. */
@Runs(tier = Tier.QUICK, since = "3.9")
public final class Live implements Suite {
    private static final Path STORES = Scope.ROOT.resolve("fixtures/tls");
    private static final String TRUST = "ssl.truststore.type=PEM\nssl.truststore.location=" + STORES.resolve("ca.pem") + "\n";
    private static final String TLS = "security.protocol=SSL\n" + TRUST;

    private Cluster cluster;
    private Node node;
    private Admin admin;

    @Override
    public void run(Scope suite) throws Exception {
        cluster = suite.cluster(Cluster.Quorum.DYNAMIC);
        node = cluster.combined(1).listener("MTLS", "SSL").listener("SASL", "SASL_SSL")
            .set("controller.listener.names", "CONTROLLER,MTLS,SASL")
            .set("metadata.log.max.record.bytes.between.snapshots", 100_000)
            .set("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
            .set("super.users", "User:ANONYMOUS;User:CN=client;User:admin")
            .set("ssl.keystore.type", "PEM").set("ssl.keystore.location", STORES.resolve("server.pem"))
            .set("ssl.truststore.type", "PEM").set("ssl.truststore.location", STORES.resolve("ca.pem"))
            .set("ssl.client.auth", "required")
            .set("listener.name.sasl.sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512")
            .set("listener.name.sasl.plain.sasl.jaas.config", module("PLAIN") + " required user_admin=\"admin-secret\";")
            .set("listener.name.sasl.scram-sha-256.sasl.jaas.config", module("SCRAM") + " required;")
            .set("listener.name.sasl.scram-sha-512.sasl.jaas.config", module("SCRAM") + " required;");
        cluster.format("--add-scram", "SCRAM-SHA-512=[name=admin,password=admin-secret]",
            "--add-scram", "SCRAM-SHA-256=[name=backup,password=backup-secret]").start();
        admin = cluster.admin();
        describing(suite);
        failing(suite);
        fetching(suite);
    }

    private void describing(Scope suite) {
        suite.test("describe over plaintext", test -> {
            Quorums.describeAlike(test, connect(test, Node.CONTROLLER, ""), "describe", "--status");
            Quorums.describeAlike(test, "--bootstrap-server", cluster.bootstrapServers(), "describe", "--replication");
        });
        suite.test("describe over mutual TLS", test -> {
            String jks = keyStore("client.jks") + "ssl.key.password=key-secret\n";
            Quorums.describeAlike(test, connect(test, "MTLS", jks), "describe", "--replication", "--human-readable");
            describe(test, "MTLS", keyStore("client.p12") + "ssl.enabled.protocols=TLSv1.2\n").expectExit(0);
        });
        suite.test("describe over SCRAM and PLAIN", test -> {
            Quorums.describeAlike(test, connect(test, "SASL", login("SCRAM-SHA-512", "admin", "admin-secret")), "describe", "--status");
            describe(test, "SASL", login("PLAIN", "admin", "admin-secret")).expectExit(0);
        });
    }

    private void failing(Scope suite) {
        suite.test("each failure has its own message", test -> {
            refused(test.kraftlog("metadata-quorum", "--bootstrap-controller", Ports.HOST + ":" + Ports.free(), "describe", "--status").run(),
                "nothing is listening");
            refused(describe(test, Node.PLAIN, ""), "is a broker's port");
            refused(test.kraftlog("metadata-quorum", "--bootstrap-server", cluster.bootstrapControllers(), "describe", "--status").run(),
                "is a controller's port");
            refused(describe(test, "MTLS", ""), "expects TLS");
            refused(describe(test, Node.CONTROLLER, TLS), "plaintext listener");
            refused(describe(test, "MTLS", TLS), "refused this client's certificate");
            refused(describe(test, "MTLS", TLS + "ssl.enabled.protocols=TLSv1.2\n"), "refused this client's certificate");
            refused(describe(test, "MTLS", TLS.replace("ca.pem", "self-signed.pem")), "no trusted authority");
            refused(describe(test, "SASL", TLS), "expects a SASL login with");
            refused(describe(test, Node.CONTROLLER, login("PLAIN", "admin", "admin-secret").replace("SASL_SSL", "SASL_PLAINTEXT")),
                "does not use SASL");
            refused(describe(test, "SASL", login("SCRAM-SHA-512", "admin", "wrong-secret")), "wrong user name or password");
            refused(describe(test, "SASL", login("PLAIN", "admin", "wrong-secret")), "wrong user name or password");
            refused(describe(test, "SASL", login("SCRAM-SHA-256", "backup", "backup-secret")), "needs the Describe permission");
            Result other = test.kraftlog("fetch", connect(test, Node.CONTROLLER, ""), "--into", "copy", "--cluster-id", "other").run();
            Check.contains(other.expectExit(2).stderr(), "belongs to another cluster");
        });
    }

    private void fetching(Scope suite) {
        String controller = cluster.bootstrapControllers();
        suite.test("fetch from offset 0", test -> {
            createTopic("first");
            Check.equal(List.of(), Copies.snapshots(node.metadataDir()), "the leader's snapshots");
            Path copy = test.dir().resolve("copy");
            Check.equal(0, Copies.fetch(test, controller, copy).get("firstOffset").asInt(), "first offset");
            Copies.sameAs(test, node, copy);
        });
        suite.test("fetch needs only ClusterAction", test -> {
            List<Object> fetch = List.of("fetch", connect(test, "SASL", login("SCRAM-SHA-256", "backup", "backup-secret")), "--into", "copy");
            Check.contains(test.kraftlog(fetch).run().expectExit(2).stderr(), "needs the ClusterAction permission");
            admin.createAcls(List.of(new AclBinding(new ResourcePattern(ResourceType.CLUSTER, "kafka-cluster", PatternType.LITERAL),
                new AccessControlEntry("User:backup", "*", AclOperation.CLUSTER_ACTION, AclPermissionType.ALLOW)))).all().get();
            Check.eventually("the ACL to hold", () -> test.kraftlog(fetch).run().stderr().contains("--cluster-id"));
            test.kraftlog(fetch, "--cluster-id", cluster.id()).ok();
            test.kraftlog(fetch).ok();
            Copies.sameAs(test, node, test.dir().resolve("copy"));
        });
        suite.test("fetch from a leader with a snapshot", test -> {
            Quorums.writeConfigs(admin, 120, "snapshot");
            Check.eventually("a snapshot", () -> !Copies.snapshots(node.metadataDir()).isEmpty());
            Path copy = test.dir().resolve("copy");
            JsonNode summary = Copies.fetch(test, controller, copy);
            Check.equal(0, summary.get("firstOffset").asInt(), "first offset");
            Check.equal(Copies.snapshots(node.metadataDir()), Copies.snapshots(Copies.folder(copy)), "snapshots");
            Copies.sameAs(test, node, copy);
        });
        suite.test("fetch is killed and resumed", test -> {
            Path copy = test.dir().resolve("copy");
            Child follower = test.kraftlog("fetch", "--bootstrap-controller", controller, "--into", copy, "--follow").start();
            createTopic("before-the-kill");
            Copies.awaitTopic(test, copy, "before-the-kill");
            JsonNode status = Quorums.status(test, controller);
            Check.equal("1 0", status.get("currentVoters").size() + " " + status.get("currentObservers").size(), "voters and observers");
            follower.kill();
            createTopic("after-the-kill");
            Check.contains(test.kraftlog("fetch", "--bootstrap-controller", controller, "--into", copy).ok().stderr(), "resuming");
            Check.contains(test.kraftlog("show", "topics", copy).ok().stdout(), "after-the-kill");
            Copies.sameAs(test, node, copy);
        });
    }

    private void createTopic(String name) throws Exception {
        admin.createTopics(List.of(new NewTopic(name, 2, (short) 1))).all().get();
    }

    private List<Object> connect(Scope test, String listener, String properties) throws Exception {
        return List.of("--bootstrap-controller", node.address(listener), "--command-config", test.write("client.properties", properties));
    }

    private Result describe(Scope test, String listener, String properties) throws Exception {
        return test.kraftlog("metadata-quorum", connect(test, listener, properties), "describe", "--status").run();
    }

    private static void refused(Result result, String words) {
        Check.contains(result.expectExit(1).stderr(), words);
        Check.that(!result.stderr().contains("-secret"), "a password was printed: " + result.stderr());
    }

    private static String keyStore(String name) {
        return TLS + "ssl.keystore.location=" + STORES.resolve(name) + "\nssl.keystore.password=store-secret\n";
    }

    private static String login(String mechanism, String user, String password) {
        return "security.protocol=SASL_SSL\n" + TRUST + "sasl.mechanism=" + mechanism + "\nsasl.jaas.config=" + module(mechanism)
            + " required username=\"" + user + "\" password=\"" + password + "\";\n";
    }

    private static String module(String mechanism) {
        return "org.apache.kafka.common.security." + (mechanism.equals("PLAIN") ? "plain.PlainLoginModule" : "scram.ScramLoginModule");
    }
}
