package rescue;

import harness.Check;
import harness.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The messages that a cluster has acknowledged, and must go on serving. */
public final class Ledger {
    private static final int MESSAGES = 200;

    private final Cluster cluster;
    private final Map<String, List<String>> sent = new LinkedHashMap<>();

    public Ledger(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Creates a topic on one broker, which takes an active controller, and fills it. */
    public Ledger create(String topic, int broker) throws Exception {
        Admin admin = cluster.admin();
        Check.eventually("the creation of " + topic, () -> {
            try {
                admin.createTopics(List.of(new NewTopic(topic, Map.of(0, List.of(broker))))).all().get();
                return true;
            } catch (ExecutionException failure) {
                return failure.getCause() instanceof TopicExistsException;
            }
        });
        return fill(topic);
    }

    public Ledger fill(String topic) throws Exception {
        List<String> messages = IntStream.range(0, MESSAGES).mapToObj(index -> topic + " " + index).toList();
        Map<String, Object> properties = Map.of("bootstrap.servers", cluster.bootstrapServers(), "max.block.ms", Check.PATIENCE.toMillis());
        try (var producer = new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer())) {
            // A new partition may refuse its first batch, and the ones sent behind it would overtake it.
            producer.send(new ProducerRecord<>(topic, 0, null, messages.get(0))).get();
            for (var answer : messages.stream().skip(1).map(text -> producer.send(new ProducerRecord<>(topic, 0, null, text))).toList()) {
                answer.get();
            }
        }
        sent.put(topic, messages);
        return this;
    }

    /** Reads every topic from its start. */
    public void verify() throws Exception {
        for (Map.Entry<String, List<String>> topic : sent.entrySet()) {
            Map<String, Object> properties = Map.of("bootstrap.servers", cluster.bootstrapServers(), "auto.offset.reset", "earliest");
            List<String> got = new ArrayList<>();
            try (var consumer = new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer())) {
                consumer.assign(List.of(new TopicPartition(topic.getKey(), 0)));
                Check.eventually("the messages of " + topic.getKey(), () -> {
                    consumer.poll(Duration.ofMillis(200)).forEach(record -> got.add(record.value()));
                    return got.size() >= MESSAGES;
                });
            }
            Check.sameItems(topic.getValue(), got, "the messages of " + topic.getKey());
        }
    }
}
