package accounts;

import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Kafka;
import harness.Node;
import harness.Scope;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A scripted incident on real Kafka, which knows what it did and when.
 *
 * <p>The three partitions of {@code ledger} have the replicas leader, stale and fresh, in that order. Those brokers
 * go one by one, the stale one first, while messages keep coming to partitions 0 and 1. The topic {@code solo} is only
 * on the fresh broker, and {@code strict} needs both the leader and the stale broker. The seed picks the brokers, the
 * numbers of messages, and whether a follower is shut down or killed.
 */
public final class Incident {
    /** The controller fences a broker that it has not heard from for this long. */
    private static final int SESSION_MS = 6000;

    /** Something happened between these two times. */
    public record Window(long earliest, long latest) {
        public void check(long time, String what) {
            Check.that(earliest <= time && time <= latest, what + " at " + time + ", not within " + this);
        }
    }

    /** Something that is done to the cluster. */
    private interface Step {
        void run() throws Exception;
    }

    public final Node controller;
    public final Node leader;
    public final Node stale;
    public final Node fresh;
    /** Whether the fresh broker is killed, and not shut down. */
    public final boolean isFreshKilled;
    /** Where the logs of partitions 0 and 1 end on each broker. */
    public final int staleEnd;
    public final int freshEnd;
    public final int leaderEnd;
    public Window strictRefused;
    public Window soloWentOffline;
    public Window soloCameBack;
    public Window ledgerWentOffline;

    private final Cluster cluster;

    public Incident(Scope scope, long seed) throws Exception {
        Random random = new Random(seed * 7919 + Kafka.LINE.hashCode());
        cluster = scope.cluster(Cluster.Quorum.STATIC).set("broker.session.timeout.ms", SESSION_MS).set("auto.leader.rebalance.enable", false);
        controller = cluster.controller(1);
        List<Node> brokers = new ArrayList<>(List.of(cluster.broker(11), cluster.broker(12), cluster.broker(13)));
        Collections.shuffle(brokers, random);
        leader = brokers.get(0);
        stale = brokers.get(1);
        fresh = brokers.get(2);
        isFreshKilled = random.nextBoolean();
        staleEnd = 1 + random.nextInt(40);
        freshEnd = staleEnd + 1 + random.nextInt(40);
        leaderEnd = freshEnd + 1 + random.nextInt(40);
    }

    /** Ends with {@code ledger} offline, its leader dead, and the two other brokers running again. */
    public void loseTheLeader() throws Exception {
        cluster.format().start();
        List<Integer> all = List.of(leader.id(), stale.id(), fresh.id());
        cluster.admin().createTopics(List.of(
            new NewTopic("ledger", Map.of(0, all, 1, all, 2, all)),
            new NewTopic("solo", Map.of(0, List.of(fresh.id()))),
            new NewTopic("strict", Map.of(0, List.of(leader.id(), stale.id()))).configs(Map.of("min.insync.replicas", "2")))).all().get();
        await(leader, "ledger", partition -> partition.isr().size() == 3);
        produce(staleEnd, 0, 1, 2);

        strictRefused = timed(() -> {
            stale.stop();
            await(leader, "strict", partition -> partition.isr().size() == 1);
        });
        await(leader, "ledger", partition -> partition.isr().size() == 2);
        produce(freshEnd - staleEnd, 0, 1);

        soloWentOffline = timed(() -> {
            if (isFreshKilled) {
                fresh.kill();
            } else {
                fresh.stop();
            }
            await(leader, "solo", partition -> partition.leader() == null);
        });
        await(leader, "ledger", partition -> partition.isr().size() == 1);
        produce(leaderEnd - freshEnd, 0, 1);

        // Only a running broker can say that the leader is gone, so the window closes late.
        ledgerWentOffline = timed(() -> {
            leader.kill();
            Thread.sleep(2L * SESSION_MS);
            stale.start();
            await(stale, "ledger", partition -> partition.leader() == null);
        });
        soloCameBack = timed(() -> {
            fresh.start();
            await(fresh, "solo", partition -> partition.leader() != null);
        });
    }

    /** Holds an unclean election through a running broker, and returns whom Kafka chose. */
    public int elect(Node through, int partition) throws Exception {
        Check.eventually("an election", () -> ask(through, admin -> {
            admin.electLeaders(ElectionType.UNCLEAN, Set.of(new TopicPartition("ledger", partition))).partitions().get();
            return partitions(admin, "ledger").get(partition).leader() != null;
        }));
        return ask(through, admin -> partitions(admin, "ledger").get(partition).leader().id());
    }

    /** Where the partition ends for clients. */
    public long endOffset(Node through, int partition) throws Exception {
        TopicPartition wanted = new TopicPartition("ledger", partition);
        return cluster.admin(Map.of("bootstrap.servers", through.address(Node.PLAIN)))
            .listOffsets(Map.of(wanted, OffsetSpec.latest())).partitionResult(wanted).get().offset();
    }

    /** Stops the controller's process for a while, and returns when that began and when it ended. */
    public List<Window> stallTheController(Duration length) throws Exception {
        Window began = timed(controller::pause);
        Thread.sleep(length.toMillis());
        Window ended = timed(() -> {
            controller.resume();
            Thread.sleep(SESSION_MS);
        });
        return List.of(began, ended);
    }

    /** The controller goes first, so that the log ends as things stand. */
    public void killAll() throws InterruptedException {
        for (Node node : cluster.nodes()) {
            node.kill();
        }
    }

    /** After {@link #killAll}, brings the fresh broker back with a new disk. It held the only replica of {@code solo}. */
    public void replaceTheDiskOfSolo() throws Exception {
        controller.start();
        Dirs.delete(fresh.dir());
        fresh.format().start();
        await(fresh, "solo", partition -> partition.leader() != null);
    }

    public List<Path> directories() {
        return cluster.nodes().stream().map(Node::dir).toList();
    }

    private static Window timed(Step step) throws Exception {
        long start = System.currentTimeMillis();
        step.run();
        return new Window(start, System.currentTimeMillis());
    }

    private void produce(int count, int... partitions) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", leader.address(Node.PLAIN), "acks", "all");
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (int partition : partitions) {
                for (int number = 0; number < count; number++) {
                    producer.send(new ProducerRecord<>("ledger", partition, null, "message")).get();
                }
            }
        }
    }

    private static void await(Node through, String topic, Predicate<TopicPartitionInfo> condition) throws InterruptedException {
        Callable<Boolean> holds = () -> ask(through, admin -> partitions(admin, topic).stream().allMatch(condition));
        Check.eventually("the partitions of " + topic, holds);
    }

    private interface Question<T> {
        T ask(Admin admin) throws Exception;
    }

    /** Each question has a client of its own, since one that has heard only of dead brokers is stuck for good. */
    private static <T> T ask(Node through, Question<T> question) throws Exception {
        Map<String, Object> settings =
            Map.of("bootstrap.servers", through.address(Node.PLAIN), "request.timeout.ms", 5000, "default.api.timeout.ms", 10_000);
        try (Admin admin = Admin.create(settings)) {
            return question.ask(admin);
        }
    }

    private static List<TopicPartitionInfo> partitions(Admin admin, String topic) throws Exception {
        return admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions();
    }
}
