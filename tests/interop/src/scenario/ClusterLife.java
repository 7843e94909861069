package scenario;

import generate.Level;
import harness.Check;
import harness.Cluster;
import harness.Kafka;
import harness.Node;
import harness.Scope;
import harness.Tool;
import java.io.Reader;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import oracle.Reflect;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.FeatureUpdate;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UpdateFeaturesOptions;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.config.ConfigResource;

/** Three controllers and three brokers go through all that this release can write into its log. */
public final class ClusterLife {
    /** Up to 3.5 the cluster begins at the oldest metadata.version, which fences with FenceBrokerRecord. */
    private static final boolean UPGRADES = !Kafka.atLeast("3.6");
    private static final boolean DYNAMIC = Kafka.atLeast("3.9");
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    private final Actions actions = new Actions();
    private final Scope scope;
    private final Cluster cluster;
    private final List<Node> controllers;
    private final Node first;
    private final Node second;
    private final Node spare;

    private ClusterLife(Scope scope) throws Exception {
        this.scope = scope;
        cluster = scope.cluster(DYNAMIC ? Cluster.Quorum.DYNAMIC : Cluster.Quorum.STATIC)
            .set("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
            .set("super.users", "User:ANONYMOUS;User:admin")
            .set("broker.session.timeout.ms", 5000)
            .set("metadata.max.idle.interval.ms", 3000)
            .set("metadata.log.max.record.bytes.between.snapshots", 4096)
            .set("metadata.log.segment.ms", 20_000);
        controllers = List.of(cluster.controller(1), cluster.controller(2), cluster.controller(3));
        first = cluster.broker(11).set("broker.rack", "east").listener("SASL", "SASL_PLAINTEXT").set("sasl.enabled.mechanisms", "PLAIN")
            .set("listener.name.sasl.plain.sasl.jaas.config", LOGIN + "user_admin=\"" + Actions.PASSWORD + "\";");
        second = cluster.broker(12).set("broker.rack", "west");
        spare = cluster.broker(13);
        if (Kafka.atLeast("3.6")) {
            cluster.set("delegation.token.secret.key", Actions.PASSWORD);
        }
        if (Kafka.atLeast("3.8")) {
            second.addDisk();
        }
    }

    public static Run run(Scope scope) throws Exception {
        return new ClusterLife(scope).live();
    }

    private Run live() throws Exception {
        actions.step("start controllers 1, 2, 3 and brokers 11, 12, 13",
            () -> cluster.format(UPGRADES ? List.of("--release-version", "3.3-IV0") : List.of()).start());
        actions.use(cluster.admin());
        Check.eventually("three live brokers", () -> actions.admin().describeCluster().nodes().get().size() == 3);
        if (Kafka.LINE.equals("4.0")) {
            upgrade("eligible.leader.replicas.version", 1);
        }
        topics();
        retireSpareBroker();
        if (UPGRADES) {
            upgrade("metadata.version", Level.HIGHEST);
        }
        settings();
        loseBothBrokers();
        if (Kafka.atLeast("4.3")) {
            actions.configure(ConfigResource.Type.BROKER, "11", "cordoned.log.dirs", "*");
            actions.configure(ConfigResource.Type.BROKER, "11", "cordoned.log.dirs", null);
        }
        failOver();
        if (DYNAMIC) {
            retireController(controllers.get(2));
        }
        actions.step("stop all nodes, brokers first", cluster::stop);
        return new Run(List.of(controllers.get(0), controllers.get(1), first), actions.journal());
    }

    private void topics() throws Exception {
        Admin admin = actions.admin();
        actions.createTopic("orders", Map.of(0, List.of(11, 12), 1, List.of(12, 11)), Map.of("min.insync.replicas", "2"));
        actions.createTopic("clicks", Map.of(0, List.of(11, 13)), Map.of());
        actions.createTopic("scratch", Map.of(0, List.of(12)), Map.of("retention.ms", "60000"));
        actions.produce(cluster.bootstrapServers(), "orders");
        actions.insist("delete topic scratch", () -> admin.deleteTopics(List.of("scratch")).all());
        actions.createTopic("scratch", Map.of(0, List.of(11)), Map.of());
        actions.insist("add a partition to scratch",
            () -> admin.createPartitions(Map.of("scratch", NewPartitions.increaseTo(2, List.of(List.of(12))))).all());
        actions.insist("move clicks-0 to 11, 12", () -> admin.alterPartitionReassignments(
            Map.of(new TopicPartition("clicks", 0), Optional.of(new NewPartitionReassignment(List.of(11, 12))))).all());
        actions.awaitPartitions("clicks", partition -> partition.replicas().stream().map(node -> node.id()).toList().equals(List.of(11, 12)));
    }

    private void retireSpareBroker() throws Exception {
        actions.step("stop broker 13", spare::stop);
        actions.insist("unregister broker 13", () -> actions.admin().unregisterBroker(13).all());
    }

    private void upgrade(String feature, int level) throws Exception {
        actions.insist("upgrade " + feature + " to " + level, () -> actions.admin().updateFeatures(
            Map.of(feature, new FeatureUpdate((short) level, FeatureUpdate.UpgradeType.UPGRADE)), new UpdateFeaturesOptions()).all());
    }

    private void settings() throws Exception {
        Admin admin = actions.admin();
        actions.configure(ConfigResource.Type.BROKER, "", "log.retention.ms", "86400000");
        actions.configure(ConfigResource.Type.BROKER, "11", "listener.name.sasl.ssl.key.password", Actions.PASSWORD);
        actions.configure(ConfigResource.Type.TOPIC, "clicks", "retention.ms", "3600000");
        actions.configure(ConfigResource.Type.TOPIC, "clicks", "retention.ms", null);
        actions.allowReading("alice");
        AclBinding revoked = actions.allowReading("bob");
        actions.insist("revoke bob's ACL", () -> admin.deleteAcls(List.of(revoked.toFilter())).all());
        actions.limit("alice", 1e7);
        actions.limit("bob", 1024.0);
        actions.limit("bob", null);
        if (Kafka.atLeast("3.5")) {
            actions.addScramUser("alice");
            actions.addScramUser("bob");
            actions.insist("remove SCRAM user bob",
                () -> admin.alterUserScramCredentials(List.of(new UserScramCredentialDeletion("bob", ScramMechanism.SCRAM_SHA_256))).all());
        }
        if (Kafka.atLeast("3.6")) {
            tokens();
        }
    }

    private void tokens() throws Exception {
        Admin admin = cluster.admin(Map.of("bootstrap.servers", first.address("SASL"), "security.protocol", "SASL_PLAINTEXT",
            "sasl.mechanism", "PLAIN", "sasl.jaas.config", LOGIN + "username=\"admin\" password=\"" + Actions.PASSWORD + "\";"));
        actions.step("create two delegation tokens and expire one", () -> {
            admin.createDelegationToken().delegationToken().get();
            byte[] hmac = admin.createDelegationToken().delegationToken().get().hmac();
            Check.eventually("the token to expire", () -> admin.expireDelegationToken(hmac).expiryTimestamp().get() != null);
        });
    }

    /** Broker 12 comes back first, though it is out of sync. Where eligible leaders exist, it may lead orders but not clicks. */
    private void loseBothBrokers() throws Exception {
        actions.step("stop broker 12", second::stop);
        actions.awaitPartitions("clicks", partition -> partition.isr().size() == 1);
        actions.step("kill broker 11", first::kill);
        if (Kafka.atLeast("4.3")) {
            actions.step("cordon the second disk of broker 12", () -> second.set("cordoned.log.dirs", second.dirs().get(1)));
        }
        actions.step("start broker 12", second::start);
        actions.use(clientOf(second));
        actions.awaitPartitions("clicks", partition -> partition.leader() == null);
        actions.insist("hold an unclean election for clicks-0",
            () -> actions.admin().electLeaders(ElectionType.UNCLEAN, Set.of(new TopicPartition("clicks", 0))).partitions());
        actions.awaitPartitions("clicks", partition -> partition.leader() != null);
        actions.step("start broker 11", first::start);
        actions.awaitInSync("clicks");
        actions.awaitInSync("orders");
        actions.insist("elect the preferred leader of clicks-0",
            () -> actions.admin().electLeaders(ElectionType.PREFERRED, Set.of(new TopicPartition("clicks", 0))).partitions());
        actions.configure(ConfigResource.Type.TOPIC, "orders", "min.insync.replicas", "1");
    }

    /** A broker that has just started may list only dead brokers, and a client that hears this is stuck for good. */
    private Admin clientOf(Node broker) throws InterruptedException {
        Check.eventually("broker " + broker.id() + " to list itself", () -> {
            try (Admin probe = Admin.create(Map.of("bootstrap.servers", broker.address(Node.PLAIN),
                    "request.timeout.ms", 2000, "default.api.timeout.ms", 2000))) {
                return probe.describeCluster().nodes().get().stream().anyMatch(node -> node.id() == broker.id());
            }
        });
        return cluster.admin();
    }

    private void failOver() throws Exception {
        Node leader = controllers.get(actions.admin().describeMetadataQuorum().quorumInfo().get().leaderId() - 1);
        actions.step("kill the active controller, " + leader.id(), leader::kill);
        actions.configure(ConfigResource.Type.TOPIC, "orders", "retention.ms", "604800000");
        actions.step("start controller " + leader.id(), leader::start);
    }

    private void retireController(Node controller) throws Exception {
        Properties meta = new Properties();
        try (Reader reader = Files.newBufferedReader(controller.dir().resolve("meta.properties"))) {
            meta.load(reader);
        }
        actions.step("remove voter " + controller.id(), () -> Check.eventually("the voter's removal", () -> {
            scope.tool(Tool.METADATA_QUORUM, "--bootstrap-server", cluster.bootstrapServers(), "remove-controller",
                "--controller-id", controller.id(), "--controller-directory-id", meta.getProperty("directory.id")).run();
            return actions.admin().describeMetadataQuorum().quorumInfo().get().voters().size() == 2;
        }));
        actions.step("stop controller " + controller.id(), controller::stop);
        if (Kafka.atLeast("4.4")) {
            actions.insist("unregister controller " + controller.id(),
                () -> (KafkaFuture<?>) Reflect.call(Reflect.call(actions.admin(), "unregisterController", controller.id()), "all"));
        }
    }
}
