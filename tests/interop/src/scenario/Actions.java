package scenario;

import harness.Check;
import harness.Kafka;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringSerializer;

/** What an operator does to a cluster through its brokers, with a journal of it. */
final class Actions {
    /** Every password in these clusters. */
    static final String PASSWORD = "test-only";

    /** One entry of the journal. */
    interface Step {
        void run() throws Exception;
    }

    private final List<String> journal = new ArrayList<>();
    private Admin admin;

    void use(Admin client) {
        admin = client;
    }

    Admin admin() {
        return admin;
    }

    List<String> journal() {
        return List.copyOf(journal);
    }

    void step(String what, Step step) throws Exception {
        journal.add(Instant.ofEpochMilli(System.currentTimeMillis()) + " " + what);
        step.run();
    }

    /** Repeats a request that a node may refuse until it has seen the previous change. */
    void insist(String what, Supplier<KafkaFuture<?>> request) throws Exception {
        step(what, () -> Check.eventually(what, () -> {
            request.get().get();
            return true;
        }));
    }

    void createTopic(String name, Map<Integer, List<Integer>> replicas, Map<String, String> configs) throws Exception {
        step("create topic " + name, () -> admin.createTopics(List.of(new NewTopic(name, replicas).configs(configs))).all().get());
        awaitPartitions(name, partition -> partition.leader() != null);
    }

    /** A null value deletes. */
    void configure(ConfigResource.Type type, String name, String key, String value) throws Exception {
        AlterConfigOp change = new AlterConfigOp(new ConfigEntry(key, value), value == null ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET);
        insist((value == null ? "delete " : "set ") + key + " of " + type + " '" + name + "'",
            () -> admin.incrementalAlterConfigs(Map.of(new ConfigResource(type, name), List.of(change))).all());
    }

    AclBinding allowReading(String user) throws Exception {
        AclBinding acl = new AclBinding(new ResourcePattern(ResourceType.TOPIC, "orders", PatternType.LITERAL),
            new AccessControlEntry("User:" + user, "*", AclOperation.READ, AclPermissionType.ALLOW));
        insist("let " + user + " read orders", () -> admin.createAcls(List.of(acl)).all());
        return acl;
    }

    /** A null rate removes the quota. */
    void limit(String user, Double bytesPerSecond) throws Exception {
        ClientQuotaAlteration quota = new ClientQuotaAlteration(new ClientQuotaEntity(Map.of(ClientQuotaEntity.USER, user)),
            List.of(new ClientQuotaAlteration.Op("producer_byte_rate", bytesPerSecond)));
        insist("set the quota of " + user + " to " + bytesPerSecond, () -> admin.alterClientQuotas(List.of(quota)).all());
    }

    void addScramUser(String user) throws Exception {
        insist("add SCRAM user " + user, () -> admin.alterUserScramCredentials(List.of(
            new UserScramCredentialUpsertion(user, new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096), PASSWORD))).all());
    }

    /** The producer is idempotent, so a broker takes a block of producer ids. */
    void produce(String servers, String topic) throws Exception {
        step("produce to " + topic, () -> {
            try (KafkaProducer<String, String> producer =
                    new KafkaProducer<>(Map.of("bootstrap.servers", servers), new StringSerializer(), new StringSerializer())) {
                producer.send(new ProducerRecord<>(topic, 0, "release", Kafka.VERSION)).get();
            }
        });
    }

    void awaitInSync(String topic) throws InterruptedException {
        awaitPartitions(topic, partition -> partition.leader() != null && Set.copyOf(partition.isr()).equals(Set.copyOf(partition.replicas())));
    }

    void awaitPartitions(String topic, Predicate<TopicPartitionInfo> condition) throws InterruptedException {
        Check.eventually("the partitions of " + topic + " after: " + journal.get(journal.size() - 1),
            () -> partitions(topic).stream().allMatch(condition));
    }

    private List<TopicPartitionInfo> partitions(String topic) throws InterruptedException, ExecutionException {
        return admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions();
    }
}
