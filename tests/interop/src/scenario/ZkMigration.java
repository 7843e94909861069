package scenario;

import harness.Check;
import harness.Cluster;
import harness.Jvm;
import harness.Node;
import harness.Ports;
import harness.Scope;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigResource;

/** A ZooKeeper cluster with one broker moves to KRaft, by the steps of Kafka 3.9's guide. */
public final class ZkMigration {
    private static final String MIGRATE = "zookeeper.metadata.migration.enable";
    private static final String AUTHORIZER = "authorizer.class.name";
    private static final String KRAFT_AUTHORIZER = "org.apache.kafka.metadata.authorizer.StandardAuthorizer";
    private static final int TOPICS = 20;

    private final Actions actions = new Actions();
    private final Scope scope;
    private final Cluster cluster;
    private final Node controller;
    private final Node broker;

    private ZkMigration(Scope scope) throws Exception {
        this.scope = scope;
        cluster = scope.cluster(Cluster.Quorum.STATIC).set("super.users", "User:ANONYMOUS").set("metadata.max.idle.interval.ms", 3000)
            .set("metadata.log.max.record.bytes.between.snapshots", 4096);
        controller = cluster.controller(1).set(AUTHORIZER, KRAFT_AUTHORIZER).set("inter.broker.listener.name", Node.PLAIN);
        broker = cluster.broker(11);
    }

    public static Run run(Scope scope) throws Exception {
        return new ZkMigration(scope).migrate();
    }

    private Run migrate() throws Exception {
        actions.step("start ZooKeeper", this::startZooKeeper);
        broker.set("process.roles", null).set("node.id", null).set("broker.id", 11).set(AUTHORIZER, "kafka.security.authorizer.AclAuthorizer")
            .set("controller.quorum.voters", null).set("controller.listener.names", null);
        actions.step("start broker 11 on ZooKeeper", this::startZkBroker);
        actions.use(cluster.admin());
        populate();

        cluster.id(actions.admin().describeCluster().clusterId().get()).set(MIGRATE, true);
        // Small batches make the one transaction that copies ZooKeeper's data span many.
        controller.set("zookeeper.metadata.migration.min.batch.size", 10);
        actions.step("start controller 1 for the migration", () -> controller.format().start());
        actions.step("restart broker 11 for the migration", () -> {
            broker.stop();
            broker.set("controller.quorum.voters", "1@" + controller.address(Node.CONTROLLER)).set("controller.listener.names", Node.CONTROLLER);
            startZkBroker();
        });
        controller.awaitLog("to DUAL_WRITE");
        actions.createTopic("dual-write", Map.of(0, List.of(11)), Map.of());

        actions.step("restart broker 11 on KRaft", () -> {
            broker.stop();
            broker.set("process.roles", "broker").set("node.id", 11).set("broker.id", null).set(AUTHORIZER, KRAFT_AUTHORIZER);
            leaveZooKeeper(broker).start();
        });
        actions.step("restart controller 1 without ZooKeeper", () -> {
            controller.stop();
            leaveZooKeeper(controller).start();
        });
        actions.configure(ConfigResource.Type.TOPIC, "orders", "retention.ms", "86400000");
        actions.step("stop both nodes", cluster::stop);
        return new Run(List.of(controller), actions.journal());
    }

    private void populate() throws Exception {
        actions.createTopic("orders", partitions(4), Map.of("cleanup.policy", "compact"));
        for (int index = 1; index < TOPICS; index++) {
            actions.createTopic("events-" + index, partitions(3), Map.of());
        }
        actions.produce(cluster.bootstrapServers(), "orders");
        actions.configure(ConfigResource.Type.BROKER, "", "log.retention.ms", "86400000");
        actions.allowReading("alice");
        actions.limit("alice", 1e7);
        actions.addScramUser("alice");
    }

    private void startZooKeeper() throws Exception {
        int port = Ports.free();
        String config = "dataDir=%s%nclientPortAddress=%s%nclientPort=%d%nadmin.enableServer=false%nforceSync=no%npreAllocSize=64%n"
            .formatted(scope.dir().resolve("zookeeper"), Ports.HOST, port);
        var server = Jvm.server(scope, "org.apache.zookeeper.server.ZooKeeperServerMain", scope.write("zoo.cfg", config)).start();
        Check.eventually("ZooKeeper to listen", () -> server.stderr().contains("binding to port"));
        cluster.set("zookeeper.connect", Ports.HOST + ":" + port);
    }

    private void startZkBroker() throws Exception {
        broker.launch().awaitLog("\\[KafkaServer id=11\\] started");
    }

    private static Node leaveZooKeeper(Node node) {
        return node.set(MIGRATE, null).set("zookeeper.connect", null);
    }

    private static Map<Integer, List<Integer>> partitions(int count) {
        return IntStream.range(0, count).boxed().collect(Collectors.toMap(index -> index, index -> List.of(11)));
    }
}
