package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * A log replayed by Kafka's image classes. Transactions are handled here as specified: published at their end,
 * dropped at an abort, withheld while open. Kafka's own loader can leak an aborted one.
 */
public final class Replayed {
    private record Placed(long offset, long timestamp, KafkaRecord record) { }

    private final NavigableMap<Long, Image> states = new TreeMap<>();
    private final List<JsonNode> partitionChanges = new ArrayList<>();
    private final List<JsonNode> brokerChanges = new ArrayList<>();
    private Image image = Image.EMPTY;
    private List<Placed> transaction;

    public Replayed(List<Batch> batches) {
        for (Batch batch : batches) {
            if (!batch.isControl()) {
                long offset = batch.baseOffset();
                for (KafkaRecord record : batch.records()) {
                    accept(new Placed(offset++, batch.timestamp(), record));
                }
            }
            // Kafka cannot write an image that has no metadata.version yet.
            if (image != Image.EMPTY) {
                states.put(batch.lastOffset(), image);
            }
        }
    }

    /** The published image at the last offset of each batch. */
    public NavigableMap<Long, Image> states() {
        return states;
    }

    /** A partition's row after each record that changed it, ordered by offset, topic id and index. */
    public List<JsonNode> partitionChanges() {
        return partitionChanges;
    }

    /** A broker's row after each record that changed it. */
    public List<JsonNode> brokerChanges() {
        return brokerChanges;
    }

    private void accept(Placed placed) {
        switch (placed.record().kind().name()) {
            case "BEGIN_TRANSACTION_RECORD" -> transaction = new ArrayList<>();
            case "ABORT_TRANSACTION_RECORD" -> transaction = null;
            case "END_TRANSACTION_RECORD" -> {
                transaction.forEach(this::apply);
                transaction = null;
            }
            case "NO_OP_RECORD" -> { }
            default -> {
                if (transaction == null) {
                    apply(placed);
                } else {
                    transaction.add(placed);
                }
            }
        }
    }

    private void apply(Placed placed) {
        Image before = image;
        image = before.apply(placed.record());
        if (image.image().topics() != before.image().topics()) {
            addChanged(before.partitions(), image.partitions(), placed, partitionChanges);
        }
        Map<Integer, ObjectNode> brokers = image.brokers();
        before.brokers().keySet().forEach(id -> brokers.putIfAbsent(id, Json.object().put("brokerId", id).put("registered", false)));
        addChanged(before.brokers(), brokers, placed, brokerChanges);
    }

    private static <K> void addChanged(Map<K, ObjectNode> before, Map<K, ObjectNode> after, Placed placed, List<JsonNode> changes) {
        after.forEach((key, row) -> {
            if (!row.equals(before.get(key))) {
                changes.add(Json.parse(Json.object().put("offset", placed.offset()).put("timestamp", placed.timestamp()).setAll(row).toString()));
            }
        });
    }
}
