package administered;

import generate.Dice;
import harness.Kafka;
import harness.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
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
import org.apache.kafka.metadata.authorizer.StandardAcl;

/** Makes random changes through the Admin API, with names and values that are hard to pass through a shell and a tool. */
public final class Administrator {
    /** As a pattern, the first would match the second. */
    private static final List<String> TOPICS = List.of("a.b", "a-b", "-dashed", "Orders", "x_1", "y");
    private static final List<String> NAMES = List.of("ann", "CN=Zoë <ops>, O=\"A/B\"", "it's $HOME `id` *", "two  spaces", "--force", "a\\b;c\td");
    private static final List<String> VALUES = List.of("a,b", "k=v, l=\"w\"", "[x],[y]", " padded ", "", "it's é😀\\n", "one\nEND\ntwo");
    private static final Map<String, List<String>> TOPIC_CONFIGS = Map.of(
        "cleanup.policy", List.of("compact,delete", "delete , compact"),
        "retention.ms", List.of("-1", "86400000"),
        "segment.ms", List.of("600000", " 700000"),
        "leader.replication.throttled.replicas", List.of("0:11,1:12", "*", ""));
    private static final Map<String, List<String>> BROKER_CONFIGS = Map.of(
        "log.cleanup.policy", List.of("compact,delete", "delete"),
        "log.retention.ms", List.of("-1", "86400000"),
        "plugin.greeting", VALUES,
        "plugin.size", List.of("1", "2"));
    private static final Map<ResourceType, List<AclOperation>> OPERATIONS = Map.of(
        ResourceType.TOPIC, List.of(AclOperation.READ, AclOperation.ALL, AclOperation.DESCRIBE_CONFIGS),
        ResourceType.GROUP, List.of(AclOperation.READ, AclOperation.DELETE),
        ResourceType.CLUSTER, List.of(AclOperation.CLUSTER_ACTION, AclOperation.IDEMPOTENT_WRITE),
        ResourceType.TRANSACTIONAL_ID, List.of(AclOperation.WRITE, AclOperation.DESCRIBE),
        ResourceType.DELEGATION_TOKEN, List.of(AclOperation.DESCRIBE),
        ResourceType.USER, List.of(AclOperation.CREATE_TOKENS, AclOperation.DESCRIBE_TOKENS));

    private final Site site;
    private final Dice dice;

    public Administrator(Site site, Dice dice) {
        this.site = site;
        this.dice = dice;
    }

    /** Kafka can undo all of these, given the passwords and leave to delete topics. */
    public void change(int times) throws Exception {
        for (int count = 0; count < times; count++) {
            switch (dice.below(10)) {
                case 0 -> createOrDelete(dice.pick(TOPICS));
                case 1 -> moveSome();
                case 2, 3 -> configureTopic();
                case 4, 5 -> configureOther();
                case 6 -> setQuota();
                case 7, 8 -> addAcls();
                default -> removeAcl();
            }
            site.awaitAgreement();
        }
    }

    public void createTopics() throws Exception {
        for (String topic : TOPICS.subList(0, 4)) {
            createOrDelete(topic);
        }
        site.awaitAgreement();
    }

    /** Adds a partition to every topic, on the brokers that Kafka chooses. */
    public void growTopics() throws Exception {
        for (var topic : site.settle().topics().topicsByName().entrySet()) {
            site.admin().createPartitions(Map.of(topic.getKey(), NewPartitions.increaseTo(topic.getValue().partitions().size() + 1))).all().get();
        }
    }

    public void create(String topic, List<List<Integer>> replicas, Map<String, String> configs) throws Exception {
        Map<Integer, List<Integer>> assignment = new HashMap<>();
        replicas.forEach(list -> assignment.put(assignment.size(), list));
        site.admin().createTopics(List.of(new NewTopic(topic, assignment).configs(configs))).all().get();
    }

    public void move(String topic, int partition, List<Integer> replicas) throws Exception {
        site.admin().alterPartitionReassignments(
            Map.of(new TopicPartition(topic, partition), Optional.of(new NewPartitionReassignment(replicas)))).all().get();
    }

    /** A null value deletes the key. */
    public void configure(ConfigResource.Type type, String name, String key, String value) throws Exception {
        AlterConfigOp change = new AlterConfigOp(new ConfigEntry(key, value), value == null ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET);
        site.admin().incrementalAlterConfigs(Map.of(new ConfigResource(type, name), List.of(change))).all().get();
    }

    private void createOrDelete(String topic) throws Exception {
        if (site.image().topics().getTopic(topic) != null) {
            site.admin().deleteTopics(List.of(topic)).all().get();
            return;
        }
        int length = 1 + dice.below(2);
        create(topic, List.of(dice.shuffled(brokers()).subList(0, length), dice.shuffled(brokers()).subList(0, length)), Map.of());
    }

    private void moveSome() throws Exception {
        for (String topic : dice.some(0, topics())) {
            move(topic, dice.below(2), dice.some(1, brokers()));
        }
        site.settle();
    }

    private void configureTopic() throws Exception {
        if (!topics().isEmpty()) {
            configureOneOf(ConfigResource.Type.TOPIC, dice.pick(topics()), TOPIC_CONFIGS);
        }
    }

    private void configureOther() throws Exception {
        int choice = dice.below(5);
        if (choice == 0 && Kafka.atLeast("4.0")) {
            configureOneOf(ConfigResource.Type.valueOf("GROUP"), dice.pick(NAMES), Map.of("consumer.session.timeout.ms", List.of("50000")));
        } else if (choice == 1 && Kafka.atLeast("3.7")) {
            List<String> matches = List.of("client_id=a.*,client_software_name=b", "client_id=[a-z]+");
            configureOneOf(ConfigResource.Type.valueOf("CLIENT_METRICS"), dice.pick(NAMES), Map.of("match", matches));
        } else {
            configureOneOf(ConfigResource.Type.BROKER, choice == 2 ? "" : dice.pick(brokers()).toString(), BROKER_CONFIGS);
        }
    }

    private void configureOneOf(ConfigResource.Type type, String name, Map<String, List<String>> choices) throws Exception {
        for (String key : dice.some(1, choices.keySet().stream().sorted().toList())) {
            configure(type, name, key, dice.oneIn(4) ? null : dice.pick(choices.get(key)));
        }
    }

    private void setQuota() throws Exception {
        Map<String, String> entity = new HashMap<>();
        List<String> types = dice.pick(List.of(List.of("user"), List.of("client-id"), List.of("user", "client-id"), List.of("ip")));
        for (String type : types) {
            entity.put(type, dice.oneIn(3) ? null : type.equals("ip") ? "127.0.0.9" : dice.pick(NAMES));
        }
        List<ClientQuotaAlteration.Op> changes = new ArrayList<>();
        for (String key : types.contains("ip") ? List.of("connection_creation_rate") : dice.some(1, List.of("producer_byte_rate", "request_percentage"))) {
            double value = key.equals("request_percentage") ? 900.125 + dice.below(99) : 1e9 + dice.below(99);
            changes.add(new ClientQuotaAlteration.Op(key, dice.oneIn(5) ? null : Double.valueOf(value)));
        }
        site.admin().alterClientQuotas(List.of(new ClientQuotaAlteration(new ClientQuotaEntity(entity), changes))).all().get();
    }

    private void addAcls() throws Exception {
        ResourceType type = dice.pick(OPERATIONS.keySet().stream().sorted().toList());
        ResourcePattern resource = type == ResourceType.CLUSTER ? new ResourcePattern(type, "kafka-cluster", PatternType.LITERAL)
            : new ResourcePattern(type, dice.oneIn(5) ? "*" : dice.pick(NAMES), dice.oneIn(3) ? PatternType.PREFIXED : PatternType.LITERAL);
        String principal = "User:" + (dice.oneIn(6) ? "*" : dice.pick(NAMES));
        String host = dice.pick(List.of("*", "*", "127.0.0.9", "0:0:0:0:0:0:0:1"));
        AclPermissionType permission = dice.oneIn(3) ? AclPermissionType.DENY : AclPermissionType.ALLOW;
        site.admin().createAcls(dice.some(1, OPERATIONS.get(type)).stream()
            .map(operation -> new AclBinding(resource, new AccessControlEntry(principal, host, operation, permission))).toList()).all().get();
    }

    private void removeAcl() throws Exception {
        List<AclBinding> acls = site.image().acls().acls().values().stream().map(StandardAcl::toBinding)
            .sorted(Comparator.comparing(AclBinding::toString)).toList();
        if (!acls.isEmpty()) {
            site.admin().deleteAcls(List.of(dice.pick(acls).toFilter())).all().get();
        }
    }

    private List<String> topics() {
        return TOPICS.stream().filter(name -> site.image().topics().getTopic(name) != null).toList();
    }

    private List<Integer> brokers() {
        return site.runningBrokers().stream().map(Node::id).toList();
    }
}
