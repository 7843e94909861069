package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Node;
import harness.Result;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** What `replicas` and `bundle` say of brokers' disks, against what Kafka then says and does. */
@Runs(tier = Tier.FULL, since = "3.6")
public final class Replicas implements Suite {
    private static final Map<String, Map<String, String>> TOPICS = Map.of(
        "plain", Map.of(),
        "zipped", Map.of("compression.type", "zstd", "segment.ms", "700"),
        "compacted", Map.of("cleanup.policy", "compact", "segment.ms", "300", "min.cleanable.dirty.ratio", "0.01"),
        "expiring", Map.of("retention.ms", "1000", "segment.ms", "300"),
        "trimmed", Map.of(),
        "transactional", Map.of("compression.type", "lz4"));
    /** Those whose messages stay, so that a follower has something to cut. */
    private static final List<String> LASTING = List.of("plain", "zipped", "compacted", "trimmed");

    private final Random random = new Random(Scope.SEED);
    private Cluster cluster;
    private Node first;
    private Node second;

    @Override
    public void run(Scope suite) throws Exception {
        cluster = suite.cluster(Cluster.Quorum.STATIC)
            .set("log.retention.check.interval.ms", 200).set("log.initial.task.delay.ms", 0)
            .set("log.cleaner.backoff.ms", 200).set("log.cleaner.dedupe.buffer.size", 1 << 22)
            // With a delay of 0, a broker of 3.7 or older that has run for 30 seconds never finishes its shutdown.
            .set("file.delete.delay.ms", 100).set("log.segment.delete.delay.ms", 100)
            .set("log.flush.start.offset.checkpoint.interval.ms", 200)
            .set("offsets.topic.num.partitions", 1).set("offsets.topic.replication.factor", 2)
            .set("transaction.state.log.num.partitions", 1).set("transaction.state.log.replication.factor", 2)
            .set("transaction.state.log.min.isr", 1);
        cluster.controller(1);
        first = cluster.broker(11);
        second = cluster.broker(12);
        cluster.format().start();
        for (Map.Entry<String, Map<String, String>> topic : TOPICS.entrySet()) {
            NewTopic assigned = new NewTopic(topic.getKey(), Map.of(0, List.of(11, 12)));
            cluster.admin().createTopics(List.of(assigned.configs(topic.getValue()))).all().get();
        }

        suite.test("busy brokers show no damage and no divergence", this::whileBusy);
        suite.test("logs start and end where Kafka says", this::offsets);
        suite.test("a bundle has the offsets that the groups committed", this::groupOffsets);
        suite.test("a returning replica is cut where it was said to diverge", this::divergence);
        suite.test("a damaged log ends where it was said to", this::damage);
    }

    private void whileBusy(Scope test) throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            try (KafkaProducer<String, String> producer = producer(Map.of())) {
                while (!done.get()) {
                    TOPICS.keySet().forEach(topic -> write(producer, topic, 5));
                }
            }
        });
        try {
            for (int round = 0; round < 8; round++) {
                Path bundle = test.dir().resolve(round + ".tar.gz");
                test.kraftlog("bundle", first.config(), second.config(), "--into", bundle).ok();
                test.kraftlog("replicas", bundle).ok();
                test.kraftlog("replicas", first.dir(), second.dir(), "--verify").ok();
                test.kraftlog("replicas", first.dir(), second.dir()).ok();
            }
        } finally {
            done.set(true);
        }
        writer.get();
    }

    private void offsets(Scope test) throws Exception {
        cluster.admin().deleteRecords(Map.of(partition("trimmed"), RecordsToDelete.beforeOffset(7))).all().get();
        // Retention goes on until the topic is empty, and the start of a log is checkpointed a moment later.
        Check.eventually("retention", () -> offset("expiring", OffsetSpec.earliest()) == offset("expiring", OffsetSpec.latest()));
        Check.eventually("the start", () -> row(test, second, "trimmed").get("logStartOffset").asLong() == 7);
        for (String topic : TOPICS.keySet()) {
            JsonNode row = row(test, first, topic);
            Check.equal(offset(topic, OffsetSpec.earliest()), row.get("logStartOffset").asLong(), "start of " + topic);
            Check.equal(offset(topic, OffsetSpec.latest()), row.get("logEndOffset").asLong(), "end of " + topic);
            Check.that(!row.get("looksTiered").asBoolean(), topic + " looks tiered");
        }
    }

    private void groupOffsets(Scope test) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", cluster.bootstrapServers(), "group.id", "readers");
        try (KafkaProducer<String, String> producer = producer(Map.of("transactional.id", "writer"));
                KafkaConsumer<String, String> consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            ConsumerGroupMetadata group = consumer.groupMetadata();
            producer.initTransactions();
            for (int round = 1; round <= 6; round++) {
                producer.beginTransaction();
                write(producer, "transactional", 3);
                producer.sendOffsetsToTransaction(Map.of(partition(round < 3 ? "plain" : "zipped"), new OffsetAndMetadata(round)), group);
                if (round % 2 == 1) {
                    producer.commitTransaction();
                } else {
                    producer.abortTransaction();
                }
            }
        }
        Map<String, Long> wanted = new TreeMap<>();
        Check.eventually("the last commit", () -> {
            cluster.admin().listConsumerGroupOffsets("readers").partitionsToOffsetAndMetadata().get()
                .forEach((partition, offset) -> wanted.put(partition.topic(), offset.offset()));
            return wanted.equals(Map.of("plain", 1L, "zipped", 5L));
        });
        Path bundle = test.dir().resolve("bundle.tar.gz");
        test.kraftlog("bundle", first.config(), "--into", bundle).ok();
        Map<String, Long> bundled = new TreeMap<>();
        for (JsonNode folder : test.command("tar", "-xzOf", bundle, "--wildcards", "*/kraftlog-inventory.jsonl").ok().rows()) {
            folder.path("groupOffsets").forEach(offset -> bundled.put(offset.get("topic").asText(), offset.get("offset").asLong()));
        }
        Check.equal(wanted, bundled, "committed offsets");
    }

    private void divergence(Scope test) throws Exception {
        second.stop();
        writeToLasting();
        first.kill();
        second.start();
        for (String topic : LASTING) {
            Check.eventually("an unclean election for " + topic, () -> {
                cluster.admin().electLeaders(ElectionType.UNCLEAN, Set.of(partition(topic))).all().get();
                return leader(cluster.admin(), topic) == second.id();
            });
        }
        writeToLasting();

        Map<String, Long> predicted = new TreeMap<>();
        for (JsonNode row : test.kraftlog("replicas", first.dir(), second.dir(), "--broker", 11, "-o", "jsonl").run().expectExit(1).rows()) {
            if (LASTING.contains(row.get("topic").asText())) {
                predicted.put(row.get("topic").asText(), row.get("divergesAt").asLong(-1));
            }
        }
        first.start();
        Map<String, Long> cut = new TreeMap<>();
        for (String topic : LASTING) {
            Pattern line = Pattern.compile("partition=" + topic + "-0, .*Truncating to offset (\\d+)");
            first.awaitLog(line.pattern());
            for (Matcher found = line.matcher(first.log()); found.find();) {
                cut.put(topic, Long.parseLong(found.group(1)));
            }
        }
        Check.equal(cut, predicted, "where broker 11 cuts its logs");
    }

    private void damage(Scope test) throws Exception {
        for (boolean isClean : List.of(false, true)) {
            String topic = isClean ? "stopped" : "crashed";
            cluster.admin().createTopics(List.of(new NewTopic(topic, Map.of(0, List.of(11))))).all().get();
            try (KafkaProducer<String, String> producer = producer(Map.of())) {
                for (int batch = 0; batch < 60; batch++) {
                    write(producer, topic, 3);
                }
            }
            if (isClean) {
                first.stop();
            } else {
                first.kill();
            }
            Path segment = Dirs.list(first.dir().resolve(topic + "-0"), ".log").get(0);
            byte[] bytes = Files.readAllBytes(segment);
            // More than a header, so that it reaches what a checksum covers.
            for (int index = 0; index < 70; index++) {
                bytes[bytes.length / 3 + index] ^= 0x55;
            }
            Files.write(segment, bytes);
            Result found = test.kraftlog("replicas", first.dir(), "--topic", topic, "--verify", "-o", "jsonl").run().expectExit(1);
            Check.contains(found.stderr(), "is damaged at byte");
            first.start();
            Check.eventually("a leader for " + topic, () -> leader(cluster.admin(), topic) == first.id());
            Check.equal(offset(topic, OffsetSpec.latest()), found.rows().get(0).get("logEndOffset").asLong(), "end of " + topic);
        }
    }

    private void writeToLasting() {
        try (KafkaProducer<String, String> producer = producer(Map.of())) {
            for (int round = 10 + random.nextInt(30); round > 0; round--) {
                LASTING.forEach(topic -> write(producer, topic, 1 + random.nextInt(5)));
            }
        }
    }

    private void write(KafkaProducer<String, String> producer, String topic, int count) {
        for (int index = 0; index < count; index++) {
            producer.send(new ProducerRecord<>(topic, "key-" + random.nextInt(9), "x".repeat(random.nextInt(400))));
        }
        producer.flush();
    }

    private KafkaProducer<String, String> producer(Map<String, Object> more) {
        Map<String, Object> settings = new HashMap<>(more);
        settings.put("bootstrap.servers", cluster.bootstrapServers());
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    private long offset(String topic, OffsetSpec which) throws Exception {
        return cluster.admin().listOffsets(Map.of(partition(topic), which)).all().get().get(partition(topic)).offset();
    }

    private static JsonNode row(Scope test, Node broker, String topic) throws Exception {
        return test.kraftlog("replicas", broker.dir(), "--topic", topic, "-o", "jsonl").ok().rows().get(0);
    }

    private static int leader(Admin admin, String topic) throws Exception {
        return admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions().get(0).leader().id();
    }

    private static TopicPartition partition(String topic) {
        return new TopicPartition(topic, 0);
    }
}
