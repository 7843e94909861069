package disaster;

import generate.Dice;
import harness.Check;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/** Idempotent and transactional producers, and every message that the cluster has acknowledged to them. */
final class Writers {
    /** The key and value of messages that only serve to be compacted away. */
    static final String FILLER = "filler";
    static final List<String> TRANSACTIONAL_IDS = List.of("ledger-writer", "order-writer");

    private static final Duration AGE_OF_OLD_MESSAGES = Duration.ofDays(30);

    /** How a transaction ends. */
    enum Ending { COMMIT, ABORT, LEAVE_OPEN }

    /** No two messages have the same value. */
    record Message(TopicPartition partition, long offset, String value) {
        @Override
        public String toString() {
            return partition.topic() + " " + partition.partition() + " " + offset + " " + value;
        }
    }

    private final Site site;
    private final Dice dice;
    private final List<Message> acknowledged = new ArrayList<>();
    private final List<Message> uncommitted = new ArrayList<>();
    private final Set<String> backdated = new HashSet<>();
    private final Set<String> withOneKey = new HashSet<>();
    private int sent;

    Writers(Site site, Dice dice) {
        this.site = site;
        this.dice = dice;
    }

    /** The messages that must be kept, oldest first. */
    List<Message> acknowledged() {
        return List.copyOf(acknowledged);
    }

    /** The messages of aborted and open transactions. Compaction may remove them. */
    List<Message> uncommitted() {
        return List.copyOf(uncommitted);
    }

    /** From now on the topic's messages are older than the brokers' default retention. */
    void backdate(String topic) {
        backdated.add(topic);
    }

    /** From now on, compaction would leave only the topic's last message. */
    void useOneKey(String topic) {
        withOneKey.add(topic);
    }

    void stopBackdating() {
        backdated.clear();
    }

    /** The topic was deleted on purpose. */
    void forget(String topic) {
        acknowledged.removeIf(message -> message.partition().topic().equals(topic));
        backdated.remove(topic);
    }

    /** A new idempotent producer writes to each partition. Its first batches are all alike, so a reused id drops them. */
    void write(List<TopicPartition> partitions) throws Exception {
        site.note("write to " + partitions);
        try (Producer<String, String> producer = producer(Map.of())) {
            send(producer, partitions, 1, acknowledged);
            send(producer, partitions, 1 + dice.below(6), acknowledged);
        }
    }

    /** One transaction. The producer is handed to {@code alsoDo} before its end. */
    void transact(String id, List<TopicPartition> partitions, Ending ending, Consumer<Producer<String, String>> alsoDo) throws Exception {
        site.note("transaction of " + id + " on " + partitions + ": " + ending);
        Producer<String, String> producer = producer(Map.of("transactional.id", id, "transaction.timeout.ms", 900_000));
        try {
            producer.initTransactions();
            producer.beginTransaction();
            send(producer, partitions, 1 + dice.below(4), ending == Ending.COMMIT ? acknowledged : uncommitted);
            alsoDo.accept(producer);
            if (ending == Ending.COMMIT) {
                producer.commitTransaction();
            } else if (ending == Ending.ABORT) {
                producer.abortTransaction();
            }
        } finally {
            // A patient close would abort an open transaction.
            producer.close(Duration.ZERO);
        }
        if (ending != Ending.LEAVE_OPEN) {
            awaitMarkers(id);
        }
    }

    private void awaitMarkers(String id) throws InterruptedException {
        Set<TransactionState> ended = Set.of(TransactionState.COMPLETE_COMMIT, TransactionState.COMPLETE_ABORT);
        try (Admin admin = site.admin()) {
            Check.eventually("the markers of " + id, () -> ended.contains(admin.describeTransactions(List.of(id)).description(id).get().state()));
        }
    }

    private void send(Producer<String, String> producer, List<TopicPartition> partitions, int count, List<Message> written) throws Exception {
        Map<String, Future<RecordMetadata>> answers = new LinkedHashMap<>();
        for (TopicPartition partition : partitions) {
            long time = System.currentTimeMillis() - (backdated.contains(partition.topic()) ? AGE_OF_OLD_MESSAGES.toMillis() : 0);
            for (int index = 0; index < count; index++) {
                String value = "message-" + ++sent;
                String key = withOneKey.contains(partition.topic()) ? "key" : value;
                answers.put(value, producer.send(new ProducerRecord<>(partition.topic(), partition.partition(), time, key, value)));
            }
            if (count > 1) {
                producer.send(new ProducerRecord<>(partition.topic(), partition.partition(), time, FILLER, FILLER));
            }
        }
        producer.flush();
        for (Map.Entry<String, Future<RecordMetadata>> answer : answers.entrySet()) {
            RecordMetadata place = answer.getValue().get();
            written.add(new Message(new TopicPartition(place.topic(), place.partition()), place.offset(), answer.getKey()));
        }
    }

    private Producer<String, String> producer(Map<String, ?> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("enable.idempotence", true);
        all.put("compression.type", dice.pick(List.of("none", "none", "gzip", "snappy", "lz4", "zstd")));
        // A new partition may refuse its first batch, and the ones sent behind it would overtake it.
        all.put("max.in.flight.requests.per.connection", 1);
        all.put("linger.ms", 5);
        all.put("max.block.ms", Check.PATIENCE.toMillis());
        all.put("delivery.timeout.ms", (int) Check.PATIENCE.toMillis());
        all.put("request.timeout.ms", 10_000);
        return new KafkaProducer<>(site.client(all), new StringSerializer(), new StringSerializer());
    }
}
