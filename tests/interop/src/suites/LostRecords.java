package suites;

import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Edits that are given no broker's disk. A replica falls behind after the point of the edit, and starts first afterwards. */
@Runs(tier = Tier.FULL, since = "3.6")
public final class LostRecords implements Suite {
    private static final int BATCH_HEADER_BYTES = 61;
    private static final ConfigResource ORDERS = new ConfigResource(ConfigResource.Type.TOPIC, "orders");

    @Override
    public void run(Scope suite) {
        suite.test("a cut loses no message", test -> {
            Case it = new Case(test);
            it.recover("--cut-at", it.point);
            it.setBrokersAside();
            it.verify();
        });
        suite.test("damage loses no message", test -> {
            Case it = new Case(test);
            it.damage();
            it.recover();
            it.setBrokersAside();
            it.verify();
        });
        suite.test("brokers that hold a dropped record fetch the log without it", test -> {
            Case it = new Case(test);
            it.recover("--drop", test.kraftlog("dump", it.controller.dir(), "--type", "Config", "--from", it.point, "-o", "json").ok().json().get(0).get("offset"));
            it.verify();
            test.kraftlog("compare", it.controller.dir(), it.stale.dir(), it.fresh.dir()).ok();
        });
        suite.test("a forced leader serves, and loses what the plan says", test -> new Case(test).forceStaleLeader());
    }

    private static final class Case {
        private final Scope test;
        private final Cluster cluster;
        private final Node controller;
        private final Node fresh;
        private final Node stale;
        private final Map<String, List<String>> acknowledged = new TreeMap<>();
        /** The first offset after the state in which both replicas are in sync, and no producer id is in use. */
        private final long point;

        Case(Scope test) throws Exception {
            this.test = test;
            cluster = test.cluster(Cluster.Quorum.STATIC).set("broker.session.timeout.ms", 6000);
            controller = cluster.controller(1);
            fresh = cluster.broker(11);
            stale = cluster.broker(12);
            cluster.format().start();
            Admin admin = cluster.admin();
            admin.createTopics(List.of(new NewTopic("orders", Map.of(0, List.of(12, 11))))).all().get();
            write("orders", "early", false);
            point = test.kraftlog("status", controller.dir(), "-o", "json").ok().json().get("lastOffset").asLong() + 1;

            admin.incrementalAlterConfigs(Map.of(ORDERS, List.of(new AlterConfigOp(new ConfigEntry("flush.messages", "77"), AlterConfigOp.OpType.SET)))).all().get();
            stale.stop();
            write("orders", "late", true);
            cluster.admin().createTopics(List.of(new NewTopic("newer", Map.of(0, List.of(11))))).all().get();
            write("newer", "late", true);
            controller.kill();
            fresh.kill();
        }

        void recover(Object... arguments) throws Exception {
            test.kraftlog("recover", "log", controller.dir(), List.of(arguments), "--apply", "--accept-loss").ok();
        }

        void setBrokersAside() throws Exception {
            test.kraftlog("recover", "set-aside", fresh.dir(), stale.dir(), "--apply").ok();
        }

        /** Spoils the batch that hands out the first producer ids, so that only a margin keeps them from a second use. */
        void damage() throws Exception {
            long offset = test.kraftlog("dump", controller.dir(), "--type", "ProducerIds", "-o", "json").ok().json().get(0).get("offset").asLong();
            Path segment = Dirs.list(controller.metadataDir(), ".log").get(0);
            byte[] bytes = Files.readAllBytes(segment);
            int position = test.kraftlog("dump", controller.dir(), "--batches", "--from", offset, "-o", "json").ok().json().get(0).get("position").asInt();
            bytes[position + BATCH_HEADER_BYTES] ^= 1;
            Files.write(segment, bytes);
        }

        void verify() throws Exception {
            controller.start();
            stale.start();
            fresh.start();
            awaitFullIsr();
            write("orders", "after", true);
            for (String topic : acknowledged.keySet()) {
                Check.sameItems(acknowledged.get(topic), read(topic), "the messages of " + topic);
            }
        }

        void forceStaleLeader() throws Exception {
            String row = "{\"type\":\"PartitionChange\",\"data\":{\"topic\":\"orders\",\"partitionId\":0,\"leader\":12,\"isr\":[12]}}";
            String losses = test.kraftlog("produce", controller.dir(), "--apply", "-o", "json").stdin(row).ok().json().get("losses").toString();
            Check.contains(losses, "orders-0 (led by 12");
            acknowledged.get("orders").removeIf(message -> message.startsWith("late"));
            controller.start();
            stale.start();
            write("orders", "after", true);
            fresh.start();
            awaitFullIsr();
            Check.sameItems(acknowledged.get("orders"), read("orders"), "the messages of orders");
        }

        private void awaitFullIsr() throws Exception {
            Admin admin = cluster.admin();
            Check.eventually("a full ISR", () -> admin.describeTopics(List.of("orders")).allTopicNames().get().get("orders").partitions().get(0).isr().size() == 2);
        }

        /** Three batches of one message. A broker remembers five of each producer, and drops those that come again. */
        private void write(String topic, String label, boolean isIdempotent) throws Exception {
            Map<String, Object> properties = Map.of("bootstrap.servers", cluster.bootstrapServers(), "acks", "all",
                "enable.idempotence", isIdempotent, "max.block.ms", Check.PATIENCE.toMillis());
            try (var producer = new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer())) {
                for (int index = 0; index < 3; index++) {
                    producer.send(new ProducerRecord<>(topic, 0, null, label + index)).get();
                    acknowledged.computeIfAbsent(topic, name -> new ArrayList<>()).add(label + index);
                }
            }
        }

        private List<String> read(String topic) throws Exception {
            Map<String, Object> properties = Map.of("bootstrap.servers", cluster.bootstrapServers(), "auto.offset.reset", "earliest");
            TopicPartition partition = new TopicPartition(topic, 0);
            List<String> got = new ArrayList<>();
            try (var consumer = new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer())) {
                consumer.assign(List.of(partition));
                long end = consumer.endOffsets(List.of(partition)).get(partition);
                Check.eventually("the messages of " + topic, () -> {
                    consumer.poll(Duration.ofMillis(200)).forEach(record -> got.add(record.value()));
                    return consumer.position(partition) >= end;
                });
            }
            return got;
        }
    }
}
