package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.Json;
import harness.Kafka;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.image.MetadataDelta;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.image.TopicImage;
import org.apache.kafka.metadata.BrokerRegistration;
import org.apache.kafka.metadata.PartitionRegistration;
import org.apache.kafka.server.common.ApiMessageAndVersion;

/** Kafka's immutable image of a cluster. */
public record Image(MetadataImage image) {
    public static final Image EMPTY = new Image(MetadataImage.EMPTY);

    private static final String PACKAGE = "org.apache.kafka.image.";

    /**
     * The image after one more record. Each record gets a delta of its own, because a longer delta
     * can lose a SCRAM user or keep a deleted topic's configs, depending on where it ends.
     */
    public Image apply(KafkaRecord record) {
        MetadataDelta delta = newDelta();
        if (!Kafka.atLeast("3.4")) {
            Reflect.call(delta, "replay", 0L, 0, record.message());
            return new Image((MetadataImage) Reflect.call(delta, "apply"));
        }
        Reflect.call(delta, "replay", record.message());
        Object provenance = Reflect.field(Kafka.firstClass(PACKAGE + "MetadataProvenance"), "EMPTY").orElseThrow();
        return new Image((MetadataImage) Reflect.call(delta, "apply", provenance));
    }

    /** The records that Kafka would write into a snapshot. */
    public List<JsonNode> rows() {
        List<Object> records = new ArrayList<>();
        if (Kafka.atLeast("3.4")) {
            Object writer = Reflect.create(Kafka.firstClass(PACKAGE + "writer.RecordListWriter"));
            Reflect.call(image, "write", writer, writerOptions());
            records.addAll((List<?>) Reflect.call(writer, "records"));
        } else {
            Reflect.call(image, "write", (Consumer<List<?>>) records::addAll);
        }
        return records.stream().map(record -> KafkaRecord.of((ApiMessageAndVersion) record).row()).toList();
    }

    /** Every partition as a row of {@code show partitions}, by topic id and index. */
    Map<String, ObjectNode> partitions() {
        Map<String, ObjectNode> rows = new TreeMap<>();
        for (TopicImage topic : image.topics().topicsById().values()) {
            topic.partitions().forEach((index, partition) -> rows.put("%s %010d".formatted(topic.id(), index), row(topic, index, partition)));
        }
        return rows;
    }

    /** Every broker as a row of {@code show brokers}. */
    Map<Integer, ObjectNode> brokers() {
        Map<Integer, ObjectNode> rows = new TreeMap<>();
        for (BrokerRegistration broker : image.cluster().brokers().values()) {
            rows.put(broker.id(), Json.object().put("brokerId", broker.id()).put("registered", true).put("brokerEpoch", broker.epoch())
                .put("incarnationId", broker.incarnationId().toString()).put("fenced", broker.fenced())
                .put("inControlledShutdown", broker.inControlledShutdown()));
        }
        return rows;
    }

    private static ObjectNode row(TopicImage topic, int index, PartitionRegistration partition) {
        ObjectNode row = Json.object().put("topic", topic.name()).put("topicId", topic.id().toString()).put("partition", index)
            .put("leader", partition.leader).put("leaderEpoch", partition.leaderEpoch).put("partitionEpoch", partition.partitionEpoch);
        row.set("replicas", Json.of(partition.replicas));
        row.set("isr", Json.of(partition.isr));
        row.set("addingReplicas", Json.of(partition.addingReplicas));
        row.set("removingReplicas", Json.of(partition.removingReplicas));
        row.set("eligibleLeaderReplicas", Json.of(Reflect.field(partition, "elr").orElse(List.of())));
        row.set("lastKnownElr", Json.of(Reflect.field(partition, "lastKnownElr").orElse(List.of())));
        return row.put("leaderRecoveryState", partition.leaderRecoveryState.value());
    }

    private MetadataDelta newDelta() {
        return (MetadataDelta) Kafka.findClass(PACKAGE + "MetadataDelta$Builder")
            .map(builder -> Reflect.call(Reflect.call(Reflect.create(builder), "setImage", image), "build"))
            .orElseGet(() -> Reflect.create(MetadataDelta.class, image));
    }

    private Object writerOptions() {
        return Reflect.call(Reflect.create(Kafka.firstClass(PACKAGE + "writer.ImageWriterOptions$Builder"), image), "build");
    }
}
