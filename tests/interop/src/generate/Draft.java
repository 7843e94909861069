package generate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import oracle.Batch;
import oracle.Image;
import oracle.KafkaRecord;

/** A log being made up. Its state, as the active controller would see it, is kept by Kafka's image. */
final class Draft {
    private final List<Batch> batches = new ArrayList<>();
    private final List<KafkaRecord> pending = new ArrayList<>();
    private long baseOffset;
    private long timestamp = 1_700_000_000_000L;
    private int epoch;
    private Image image = Image.EMPTY;
    private List<JsonNode> state = List.of();

    /** JSON from alternating keys and values. */
    static ObjectNode fields(Object... keysAndValues) {
        ObjectNode fields = Json.object();
        for (int index = 0; index < keysAndValues.length; index += 2) {
            fields.set((String) keysAndValues[index], Json.of(keysAndValues[index + 1]));
        }
        return fields;
    }

    /** Appends a record and applies it. */
    void add(String type, int version, JsonNode data) {
        KafkaRecord record = KafkaRecord.fromJson(type, version, data);
        pending.add(record);
        restore(image.apply(record));
    }

    /** Appends a record that is no part of the state. */
    void mark(String type, JsonNode data) {
        pending.add(KafkaRecord.fromJson(type, 0, data));
    }

    void endBatch() {
        if (!pending.isEmpty()) {
            batches.add(new Batch(baseOffset, epoch, timestamp += 500, List.copyOf(pending)));
            baseOffset += pending.size();
            pending.clear();
        }
    }

    void electLeader() {
        endBatch();
        epoch++;
        List<JsonNode> voters = List.of(fields("voterId", 1));
        mark("LEADER_CHANGE", fields("version", 0, "leaderId", 1, "voters", voters, "grantingVoters", voters));
        endBatch();
    }

    long nextOffset() {
        return baseOffset + pending.size();
    }

    /** The data of the state's records of one type, in an order that depends on nothing but the seed. */
    List<JsonNode> all(String type) {
        return state.stream().filter(row -> row.get("type").asText().equals(type)).map(row -> row.get("data"))
            .sorted(Comparator.comparing(JsonNode::toString)).toList();
    }

    int feature(String name) {
        return all("FEATURE_LEVEL_RECORD").stream().filter(data -> data.get("name").asText().equals(name))
            .mapToInt(data -> data.get("featureLevel").asInt()).findFirst().orElse(0);
    }

    int level() {
        return feature("metadata.version");
    }

    Image image() {
        return image;
    }

    void restore(Image earlier) {
        image = earlier;
        state = image.rows();
    }

    List<Batch> finish() {
        endBatch();
        return batches;
    }
}
