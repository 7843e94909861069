package dumplog;

import harness.Check;
import harness.Cluster;
import harness.Kafka;
import harness.Node;
import harness.Scope;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Real clients fill a real broker's data partition, {@code __consumer_offsets} and {@code __transaction_state}. */
public final class Traffic {
    public static final String DATA = "orders-0";
    public static final String OFFSETS = "__consumer_offsets-0";
    public static final String TRANSACTIONS = "__transaction_state-0";

    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final int PATIENCE_MS = (int) Check.PATIENCE.toMillis();

    private final Cluster cluster;

    private Traffic(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Returns the node, which still runs. */
    public static Node run(Scope scope) throws Exception {
        Cluster cluster = scope.cluster(Cluster.Quorum.STATIC).set("log.index.interval.bytes", 200).set("metadata.max.idle.interval.ms", 5000);
        Node node = cluster.combined(1);
        cluster.format().start();
        Admin admin = cluster.admin();
        admin.createTopics(List.of(new NewTopic(ORDERS.topic(), 1, (short) 1))).all().get();
        Traffic traffic = new Traffic(cluster);
        for (String codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) {
            try (KafkaProducer<String, String> producer = traffic.producer(Map.of("compression.type", codec))) {
                send(producer, codec);
            }
        }
        traffic.consume("classic", Map.of());
        if (Kafka.atLeast("4.0")) {
            traffic.consume("modern", Map.of("group.protocol", "consumer"));
        }
        traffic.transact();
        Check.eventually("a group's deletion", () -> admin.deleteConsumerGroups(List.of("classic")).all().get() == null);
        return node;
    }

    private void consume(String group, Map<String, String> settings) throws Exception {
        Map<String, Object> all = new HashMap<>(settings);
        all.putAll(Map.of("bootstrap.servers", cluster.bootstrapServers(), "group.id", group, "auto.offset.reset", "earliest",
            "enable.auto.commit", false, "default.api.timeout.ms", PATIENCE_MS));
        try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(ORDERS.topic()));
            Check.eventually("group " + group + " to get messages", () -> !consumer.poll(Duration.ofMillis(100)).isEmpty());
            consumer.commitSync(Map.of(ORDERS, new OffsetAndMetadata(3, "réad")));
        }
    }

    private void transact() throws Exception {
        try (KafkaProducer<String, String> producer = producer(Map.of("transactional.id", "payments"))) {
            producer.initTransactions();
            producer.beginTransaction();
            send(producer, "aborted");
            producer.abortTransaction();
            producer.beginTransaction();
            send(producer, "committed");
            producer.commitTransaction();
            // A new transaction can only begin once the last one's markers are written.
            producer.beginTransaction();
            send(producer, "open");
        }
    }

    private KafkaProducer<String, String> producer(Map<String, String> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.putAll(Map.of("bootstrap.servers", cluster.bootstrapServers(), "linger.ms", 1000, "max.block.ms", PATIENCE_MS));
        return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
    }

    private static void send(KafkaProducer<String, String> producer, String word) throws Exception {
        ProducerRecord<String, String> first = new ProducerRecord<>(ORDERS.topic(), "key", (word + " ü ").repeat(4));
        first.headers().add("trace", word.getBytes(StandardCharsets.UTF_8));
        producer.send(first);
        var last = producer.send(new ProducerRecord<>(ORDERS.topic(), "tombstone", null));
        producer.flush();
        last.get();
    }
}
