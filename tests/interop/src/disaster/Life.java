package disaster;

import generate.Dice;
import harness.Check;
import harness.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionReplica;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.image.TopicImage;
import org.apache.kafka.metadata.PartitionRegistration;

/** What happens to a cluster before its disaster. At most one broker is down at a time, so that Kafka itself loses nothing. */
final class Life {
    /** The partition of the unclean election. No other change touches it. */
    private static final TopicPartition CONTESTED = new TopicPartition("contested", 0);

    private static final String A_YEAR = String.valueOf(Duration.ofDays(365).toMillis());
    /** Empty until its retention is raised, since Kafka keeps every segment behind a young one. */
    private static final String BACKFILLED = "backfilled";
    /** Compacted at first, and empty until it no longer is. Its messages all have one key. */
    private static final String JOURNAL = "journal";
    private static final Map<String, String> EAGERLY_COMPACTED =
        Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0.01");

    private interface Change {
        void make() throws Exception;
    }

    private final Site site;
    private final Writers writers;
    private final Readers readers;
    private final Dice dice;
    /** The topics that get messages. */
    private final List<String> topics = new ArrayList<>();
    /** Those that no group reads. */
    private final List<String> disposable = new ArrayList<>();
    private int created;

    Life(Site site, Writers writers, Readers readers, Dice dice) {
        this.site = site;
        this.writers = writers;
        this.readers = readers;
        this.dice = dice;
    }

    void createFirstTopics() throws Exception {
        create("orders", 3, 3, Map.of());
        create("payments", 2, 3, Map.of("min.insync.replicas", "2", "segment.ms", "1000"));
        create("archive", 2, 2, Map.of("retention.ms", A_YEAR, "unclean.leader.election.enable", "true"));
        create("profiles", 1, 2, EAGERLY_COMPACTED);
        create(JOURNAL, 1, 2, EAGERLY_COMPACTED);
        create(BACKFILLED, 1, 2, Map.of());
        topics.addAll(List.of("orders", "payments", "archive", "profiles"));
        writers.backdate("archive");
        writers.backdate("profiles");
        createDisposable();
        site.settle();
        writers.write(online());
    }

    /** This also has Kafka create its internal topics, which needs every broker. */
    void startGroups() throws Exception {
        for (String group : Readers.GROUPS.keySet()) {
            readers.advance(group, online("orders"));
        }
        site.settle();
    }

    void changeAtRandom(int count) throws Exception {
        List<Change> changes = List.of(this::createDisposable, this::deleteDisposable, this::recreate, this::grow, this::move, this::move,
            this::moveBetweenDisks, this::restartBroker, this::restartBroker, this::read, this::transact);
        for (Change change : dice.shuffled(changes).subList(0, count)) {
            change.make();
            site.settle();
            writers.write(dice.some(1, online()));
        }
    }

    /** Changes two topics' settings, and writes messages that their former settings would delete. */
    void keepMore() throws Exception {
        configure(BACKFILLED, "retention.ms", A_YEAR);
        configure(JOURNAL, "cleanup.policy", "delete");
        site.settle();
        topics.addAll(List.of(BACKFILLED, JOURNAL));
        writers.backdate(BACKFILLED);
        writers.useOneKey(JOURNAL);
        writers.write(online(BACKFILLED));
        writers.write(online(JOURNAL));
    }

    /** Leaves one broker stopped, without the messages that follow. */
    void leaveBrokerBehind() throws Exception {
        startBrokers();
        site.stop(dice.pick(site.runningBrokers()));
        site.settle();
        writers.write(online());
    }

    void startBrokers() throws Exception {
        site.start(site.stoppedBrokers());
        site.settle();
    }

    /** Elects a stale replica, which writes other messages at the offsets of the stopped leader's last ones. Returns those. */
    List<Writers.Message> electUncleanly(Node leader) throws Exception {
        startBrokers();
        Node stale = dice.pick(site.cluster.brokers().stream().filter(broker -> broker != leader).toList());
        create(new NewTopic(CONTESTED.topic(), Map.of(0, List.of(leader.id(), stale.id()))));
        site.settle();
        writers.write(List.of(CONTESTED));
        site.stop(stale);
        site.settle();
        int shared = writers.acknowledged().size();
        for (int round = 0; round < 4; round++) {
            writers.write(List.of(CONTESTED));
        }
        List<Writers.Message> overwritten = writers.acknowledged().stream().skip(shared).toList();
        site.stop(leader);
        site.start(List.of(stale));
        site.settle();
        administer("elect broker " + stale.id() + " uncleanly", admin -> admin.electLeaders(ElectionType.UNCLEAN, Set.of(CONTESTED)).all(),
            () -> site.partitions().get(CONTESTED).leader == stale.id());
        site.settle();
        writers.write(List.of(CONTESTED));
        return overwritten;
    }

    /** Leaves the last partition of the groups' offsets to one broker alone. */
    void isolateLastOffsetsPartition(Node broker) throws Exception {
        startBrokers();
        move(new TopicPartition(Site.OFFSETS_TOPIC, Site.OFFSETS_PARTITIONS - 1), List.of(broker.id()));
        site.settle();
    }

    /** Writes messages that no other broker has. */
    void writeOnlyTo(Node broker) throws Exception {
        startBrokers();
        create(new NewTopic("lonely", Map.of(0, List.of(broker.id()))));
        site.settle();
        writers.write(online("lonely"));
    }

    void read() throws Exception {
        String group = dice.pick(List.copyOf(Readers.GROUPS.keySet()));
        writers.write(online(Readers.GROUPS.get(group)));
        readers.advance(group, dice.some(1, online()));
    }

    void leaveTransactionOpen() throws Exception {
        writers.transact(dice.pick(Writers.TRANSACTIONAL_IDS), dice.some(1, online()), Writers.Ending.LEAVE_OPEN, producer -> { });
    }

    void delete(String topic) throws Exception {
        administer("delete " + topic, admin -> admin.deleteTopics(List.of(topic)).all(), () -> topic(topic) == null);
    }

    void create(String topic, int partitions, int replicas, Map<String, String> settings) throws Exception {
        Map<Integer, List<Integer>> assignment = new HashMap<>();
        for (int index = 0; index < partitions; index++) {
            assignment.put(index, someBrokers(replicas));
        }
        create(new NewTopic(topic, assignment).configs(settings));
    }

    private void create(NewTopic topic) throws Exception {
        administer("create " + topic.name() + " on " + topic.replicasAssignments(), admin -> admin.createTopics(List.of(topic)).all(),
            () -> topic(topic.name()) != null);
    }

    private void createDisposable() throws Exception {
        createDisposable("events.v" + ++created);
    }

    private void createDisposable(String topic) throws Exception {
        boolean isOld = dice.oneIn(2);
        create(topic, 1 + dice.below(3), 1 + dice.below(3), isOld ? Map.of("retention.ms", A_YEAR) : Map.of());
        if (isOld) {
            writers.backdate(topic);
        }
        topics.add(topic);
        disposable.add(topic);
    }

    private void deleteDisposable() throws Exception {
        if (!disposable.isEmpty()) {
            discard(dice.pick(disposable));
        }
    }

    private void recreate() throws Exception {
        if (!disposable.isEmpty()) {
            String topic = dice.pick(disposable);
            discard(topic);
            createDisposable(topic);
        }
    }

    private void discard(String topic) throws Exception {
        delete(topic);
        writers.forget(topic);
        topics.remove(topic);
        disposable.remove(topic);
    }

    private void grow() throws Exception {
        String topic = dice.pick(topics);
        int count = topic(topic).partitions().size() + 1;
        PartitionRegistration first = topic(topic).partitions().get(0);
        if (first.addingReplicas.length + first.removingReplicas.length > 0) {
            return;
        }
        NewPartitions more = NewPartitions.increaseTo(count, List.of(someBrokers(first.replicas.length)));
        administer("grow " + topic + " on " + more.assignments(), admin -> admin.createPartitions(Map.of(topic, more)).all(),
            () -> topic(topic).partitions().size() == count);
    }

    /** A move to a stopped broker stays unfinished. */
    private void move() throws Exception {
        Map<TopicPartition, PartitionRegistration> all = site.partitions();
        TopicPartition partition = dice.pick(online().stream().filter(each -> all.get(each).replicas.length < 3).toList());
        if (all.get(partition).addingReplicas.length + all.get(partition).removingReplicas.length == 0) {
            move(partition, someBrokers(all.get(partition).replicas.length));
        }
    }

    private void move(TopicPartition partition, List<Integer> brokers) throws Exception {
        administer("move " + partition + " to " + brokers,
            admin -> admin.alterPartitionReassignments(Map.of(partition, Optional.of(new NewPartitionReassignment(brokers)))).all(),
            () -> {
                PartitionRegistration now = site.partitions().get(partition);
                List<Integer> target = new ArrayList<>(Site.ids(now.replicas));
                target.removeAll(Site.ids(now.removingReplicas));
                return Set.copyOf(target).equals(Set.copyOf(brokers));
            });
    }

    private void moveBetweenDisks() throws Exception {
        for (Node broker : site.runningBrokers()) {
            if (broker.dirs().size() > 1) {
                TopicPartition partition = dice.pick(online("orders"));
                String disk = dice.pick(broker.dirs()).toString();
                TopicPartitionReplica replica = new TopicPartitionReplica(partition.topic(), partition.partition(), broker.id());
                administer("move " + replica + " to " + disk, admin -> admin.alterReplicaLogDirs(Map.of(replica, disk)).all(), () -> true);
            }
        }
    }

    private void configure(String topic, String key, String value) throws Exception {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        AlterConfigOp change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
        administer("set " + key + " of " + topic, admin -> admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all(),
            () -> value.equals(site.image().configs().configProperties(resource).get(key)));
    }

    /** Each restart raises leader epochs. */
    private void restartBroker() throws Exception {
        leaveBrokerBehind();
        if (dice.oneIn(2)) {
            startBrokers();
        }
    }

    private void transact() throws Exception {
        Writers.Ending ending = dice.oneIn(3) ? Writers.Ending.ABORT : Writers.Ending.COMMIT;
        writers.transact(dice.pick(Writers.TRANSACTIONAL_IDS), dice.some(1, online()), ending, producer -> { });
    }

    /** Repeats the request until it has had its effect: after a lost answer, Kafka refuses it as a duplicate. */
    private void administer(String what, Function<Admin, KafkaFuture<?>> request, Callable<Boolean> isDone) throws Exception {
        site.note(what);
        try (Admin admin = site.admin()) {
            Check.eventually("Kafka to " + what, () -> {
                try {
                    request.apply(admin).get();
                } catch (ExecutionException refusal) {
                    if (!isDone.call()) {
                        throw refusal;
                    }
                }
                return true;
            });
        }
        Check.eventually("the effect of: " + what, isDone);
    }

    /** Random replicas, of which the first one runs. */
    private List<Integer> someBrokers(int count) {
        List<Node> brokers = dice.shuffled(site.cluster.brokers());
        if (!site.isRunning(brokers.get(0))) {
            Collections.swap(brokers, 0, 1);
        }
        return brokers.subList(0, count).stream().map(Node::id).toList();
    }

    private TopicImage topic(String name) {
        return site.image().topics().getTopic(name);
    }

    private List<TopicPartition> online() {
        return topics.stream().flatMap(topic -> online(topic).stream()).toList();
    }

    private List<TopicPartition> online(String topic) {
        return site.partitions().entrySet().stream().filter(entry -> entry.getKey().topic().equals(topic) && entry.getValue().leader >= 0)
            .map(Map.Entry::getKey).toList();
    }
}
