package disaster;

import generate.Dice;
import harness.Check;
import harness.Kafka;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Consumer groups, every offset that they have committed, and plain readers. */
final class Readers {
    /** Each group, and the topic that it reads. */
    static final Map<String, String> GROUPS = new TreeMap<>(Map.of("billing", "orders", "search", "profiles", "etl", "payments", "audit", "orders"));
    /** This group commits inside transactions. */
    static final String TRANSACTIONAL_GROUP = "etl";

    private static final String NEW_PROTOCOL_GROUP = "search";
    private static final Duration POLL = Duration.ofMillis(100);

    /** The mark is stored with the offset, and no two commits have the same. It finds a commit on a disk. */
    record Commit(String group, TopicPartition partition, long offset, String mark) { }

    private final Site site;
    private final Writers writers;
    private final Dice dice;
    private final List<Commit> commits = new ArrayList<>();
    private int marks;

    Readers(Site site, Writers writers, Dice dice) {
        this.site = site;
        this.writers = writers;
        this.dice = dice;
    }

    /** Oldest first. */
    List<Commit> commits() {
        return List.copyOf(commits);
    }

    /** The group reads a few messages, of which there must be some, and commits. Its transaction may be aborted. */
    void advance(String group, List<TopicPartition> output) throws Exception {
        site.note("group " + group + " reads");
        try (Consumer<String, String> consumer = member(group, 3 + dice.below(20))) {
            Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
            keepPolling("group " + group + " to read", () -> {
                consumer.poll(POLL).forEach(record -> offsets.put(partitionOf(record), after(record)));
                return !offsets.isEmpty();
            });
            Writers.Ending ending = Writers.Ending.COMMIT;
            if (group.equals(TRANSACTIONAL_GROUP)) {
                ending = dice.oneIn(3) ? Writers.Ending.ABORT : Writers.Ending.COMMIT;
                writers.transact(dice.pick(Writers.TRANSACTIONAL_IDS), output, ending,
                    producer -> producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata()));
            } else {
                consumer.commitSync(offsets);
            }
            if (ending == Writers.Ending.COMMIT) {
                offsets.forEach((partition, offset) -> commits.add(new Commit(group, partition, offset.offset(), offset.metadata())));
            }
        }
    }

    /** The group reads until it has a message of each partition, and commits. Returns the offsets of the first ones. */
    Map<TopicPartition, Long> resume(String group, Set<TopicPartition> partitions) throws Exception {
        Map<TopicPartition, Long> first = new HashMap<>();
        try (Consumer<String, String> consumer = member(group, 500)) {
            keepPolling("group " + group + " to read on in " + partitions, () -> {
                for (ConsumerRecord<String, String> record : consumer.poll(POLL)) {
                    if (!record.value().equals(Writers.FILLER)) {
                        first.putIfAbsent(partitionOf(record), record.offset());
                    }
                }
                return !first.isEmpty() && first.keySet().containsAll(partitions);
            });
            consumer.commitSync();
        }
        return first;
    }

    /** The partitions from start to end, as values by offset, without the filler. */
    Map<TopicPartition, NavigableMap<Long, String>> readAll(Collection<TopicPartition> partitions, String isolationLevel) throws Exception {
        Map<TopicPartition, NavigableMap<Long, String>> read = new HashMap<>();
        partitions.forEach(partition -> read.put(partition, new TreeMap<>()));
        try (Consumer<String, String> consumer = consumer(Map.of("isolation.level", isolationLevel))) {
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            keepPolling("a consumer to reach " + ends, () -> {
                for (ConsumerRecord<String, String> record : consumer.poll(POLL)) {
                    if (!record.value().equals(Writers.FILLER)) {
                        read.get(partitionOf(record)).put(record.offset(), record.value());
                    }
                }
                return partitions.stream().allMatch(partition -> consumer.position(partition) >= ends.get(partition));
            });
        }
        return read;
    }

    /** The epoch makes the next member check its position against the leader's log. */
    private OffsetAndMetadata after(ConsumerRecord<String, String> record) {
        return new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), "<commit-" + ++marks + ">");
    }

    private Consumer<String, String> member(String group, int recordsAtOnce) {
        Map<String, Object> settings = new HashMap<>(Map.of("group.id", group, "max.poll.records", recordsAtOnce));
        if (Kafka.atLeast("4.0") && group.equals(NEW_PROTOCOL_GROUP)) {
            settings.put("group.protocol", "consumer");
        }
        Consumer<String, String> consumer = consumer(settings);
        consumer.subscribe(List.of(GROUPS.get(group)));
        return consumer;
    }

    private Consumer<String, String> consumer(Map<String, ?> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("auto.offset.reset", "earliest");
        all.put("enable.auto.commit", false);
        all.put("fetch.max.wait.ms", 50);
        all.put("default.api.timeout.ms", (int) Check.PATIENCE.toMillis());
        return new KafkaConsumer<>(site.client(all), new StringDeserializer(), new StringDeserializer());
    }

    /** Unlike {@link Check#eventually}, this fails on a consumer's exception, and does not pause between polls. */
    private static void keepPolling(String what, Callable<Boolean> isDone) throws Exception {
        long deadline = System.nanoTime() + Check.PATIENCE.toNanos();
        while (!isDone.call()) {
            Check.that(System.nanoTime() - deadline < 0, "waited " + Check.PATIENCE.toSeconds() + " s for " + what);
        }
    }

    private static TopicPartition partitionOf(ConsumerRecord<?, ?> record) {
        return new TopicPartition(record.topic(), record.partition());
    }
}
