package generate;

import static generate.Draft.fields;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.Json;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;

/** Random changes to topics and partitions. A step that the state does not allow adds nothing. */
record TopicSteps(Draft draft, Dice dice) {
    /** Few, so that names are used again after a deletion. */
    private static final List<String> NAMES = List.of("orders", "orders-1", "a.b_c", "__consumer_offsets", "Z");

    /** A new topic, or one more partition. */
    void create() {
        String name = dice.pick(NAMES);
        String id = draft.all("TOPIC_RECORD").stream().filter(topic -> topic.get("name").asText().equals(name))
            .map(topic -> topic.get("topicId").asText()).findFirst().orElse(null);
        if (id == null) {
            id = dice.uuid().toString();
            draft.add("TOPIC_RECORD", 0, fields("name", name, "topicId", id));
        }
        addPartition(id, partitionCount(id));
    }

    void change() {
        List<JsonNode> partitions = draft.all("PARTITION_RECORD");
        if (partitions.isEmpty()) {
            return;
        }
        JsonNode partition = dice.pick(partitions);
        ObjectNode data = Json.pick(partition, "partitionId", "topicId");
        List<Integer> replicas = new ArrayList<>();
        partition.get("replicas").forEach(id -> replicas.add(id.asInt()));
        boolean moves = dice.oneIn(4);
        if (moves) {
            replicas.clear();
            replicas.addAll(dice.some(1, NodeSteps.BROKER_IDS));
            data.set("replicas", Json.of(replicas));
        }
        if (version() >= 1 && (moves || dice.oneIn(5))) {
            data.set("directories", directories(replicas.size()));
        }
        sometimesSet(data, replicas, "isr", "addingReplicas", "removingReplicas");
        sometimesSetElr(data, replicas);
        if (dice.oneIn(2)) {
            // The same leader again raises the leader epoch too.
            data.put("leader", dice.pick(List.of(-1, partition.get("leader").asInt(), dice.pick(replicas))));
        }
        if (dice.oneIn(3)) {
            data.put("leaderRecoveryState", dice.below(2));
        }
        draft.add("PARTITION_CHANGE_RECORD", version(), data);
    }

    /** A deletion, a partition replaced whole, or eligible leaders cleared. */
    void rare() {
        List<JsonNode> topics = draft.all("TOPIC_RECORD");
        if (topics.isEmpty()) {
            return;
        }
        JsonNode topic = dice.pick(topics);
        if (draft.level() >= Level.ELR && dice.oneIn(2)) {
            draft.add("CLEAR_ELR_RECORD", 0, fields("topicName", dice.oneIn(2) ? "" : topic.get("name")));
        } else if (dice.oneIn(3)) {
            addPartition(topic.get("topicId").asText(), 0);
        } else {
            draft.add("REMOVE_TOPIC_RECORD", 0, Json.pick(topic, "topicId"));
        }
    }

    private void addPartition(String topicId, int index) {
        List<Integer> replicas = dice.some(1, NodeSteps.BROKER_IDS);
        ObjectNode data = fields("partitionId", index, "topicId", topicId, "replicas", replicas, "isr", dice.some(1, replicas),
            "addingReplicas", List.of(), "removingReplicas", List.of(), "leader", dice.oneIn(5) ? -1 : replicas.get(0),
            "leaderRecoveryState", dice.oneIn(5) ? 1 : 0, "leaderEpoch", dice.below(100), "partitionEpoch", dice.below(100_000));
        sometimesSet(data, replicas, "addingReplicas", "removingReplicas");
        sometimesSetElr(data, replicas);
        if (version() >= 1) {
            data.set("directories", directories(dice.oneIn(5) ? 0 : replicas.size()));
        }
        draft.add("PARTITION_RECORD", version(), data);
    }

    private int partitionCount(String topicId) {
        return (int) draft.all("PARTITION_RECORD").stream().filter(partition -> partition.get("topicId").asText().equals(topicId)).count();
    }

    private void sometimesSetElr(ObjectNode data, List<Integer> replicas) {
        if (draft.feature(RandomHistory.ELR_FEATURE) > 0) {
            sometimesSet(data, replicas, "eligibleLeaderReplicas", "lastKnownElr");
        }
    }

    private void sometimesSet(ObjectNode data, List<Integer> replicas, String... lists) {
        for (String list : lists) {
            if (dice.oneIn(3)) {
                data.set(list, Json.of(dice.some(0, replicas)));
            }
        }
    }

    /** Some are the reserved ids for migrating, unassigned and lost. */
    private JsonNode directories(int count) {
        return Json.of(dice.repeat(count, () -> (dice.oneIn(2) ? new Uuid(0, dice.below(3)) : dice.uuid()).toString()));
    }

    private int version() {
        return draft.level() >= Level.ELR ? 2 : draft.level() >= Level.DIRECTORIES ? 1 : 0;
    }
}
