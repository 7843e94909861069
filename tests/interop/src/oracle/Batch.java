package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.Json;
import java.util.List;
import java.util.stream.IntStream;

/** Records that are appended together: all metadata records, or all control records. */
public record Batch(long baseOffset, int epoch, long timestamp, List<KafkaRecord> records) {
    public long lastOffset() {
        return baseOffset + records.size() - 1;
    }

    public boolean isControl() {
        return records.get(0).kind().control();
    }

    /** The rows that {@code kraftlog dump} must give. */
    public List<JsonNode> rows() {
        return IntStream.range(0, records.size()).mapToObj(index -> {
            ObjectNode place = Json.object().put("offset", baseOffset + index).put("baseOffset", baseOffset)
                .put("epoch", epoch).put("timestamp", timestamp);
            return Json.parse(place.setAll((ObjectNode) records.get(index).row()).toString());
        }).toList();
    }
}
