package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Json;
import harness.Kafka;
import harness.Scope;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Holds what kraftlog says about a source against what Kafka's classes say. */
public record Judge(Scope scope, Path source) {
    private static final String[] DUMP_KEYS = {"offset", "baseOffset", "epoch", "timestamp", "type", "version", "data"};
    private static final String[] PARTITION_KEYS = {
        "offset", "timestamp", "topic", "topicId", "partition", "leader", "leaderEpoch", "partitionEpoch", "replicas", "isr",
        "addingReplicas", "removingReplicas", "eligibleLeaderReplicas", "lastKnownElr", "leaderRecoveryState"};
    private static final String[] BROKER_KEYS = {"brokerEpoch", "incarnationId", "fenced", "inControlledShutdown"};

    /** Records, every state and both histories. */
    public void everything(List<Batch> log) throws Exception {
        records(log);
        Replayed replayed = new Replayed(log);
        states(replayed);
        partitionHistory(replayed);
        brokerHistory(replayed);
    }

    /** The same JSON, keys in the same order, and the same bytes when encoded again. */
    public void records(List<Batch> log) throws Exception {
        // 3.7 alone spells this field differently.
        List<String> wanted = log.stream().flatMap(batch -> batch.rows().stream())
            .map(row -> row.toString().replace("\"lastKnownELR\":", "\"lastKnownElr\":")).toList();
        List<String> got = rows("dump", source, "--show-secrets").stream().map(row -> Json.pick(row, DUMP_KEYS).toString()).toList();
        Check.sameItems(wanted, got, "dump");
        scope.kraftlog("dump", source, "--verify-encoding").ok();
    }

    private void states(Replayed replayed) throws Exception {
        Check.that(!replayed.states().isEmpty(), "the log has no state to compare");
        for (Map.Entry<Long, Image> state : replayed.states().entrySet()) {
            List<JsonNode> got = rows("show", "records", source, "--at", state.getKey(), "--show-secrets");
            Check.sameItems(comparable(state.getValue().rows()), comparable(got), "state at " + state.getKey());
        }
    }

    private void partitionHistory(Replayed replayed) throws Exception {
        List<JsonNode> got = rows("history", "partitions", source).stream()
            .filter(row -> !row.get("event").asText().equals("deleted")).<JsonNode>map(row -> Json.pick(row, PARTITION_KEYS))
            .sorted(Comparator.<JsonNode>comparingLong(row -> row.get("offset").asLong())
                .thenComparing(row -> row.get("topicId").asText()).thenComparingInt(row -> row.get("partition").asInt()))
            .toList();
        Check.sameItems(replayed.partitionChanges(), got, "history partitions");
    }

    /** kraftlog also gives a row when only a broker's directories change; those are left out. */
    private void brokerHistory(Replayed replayed) throws Exception {
        Map<JsonNode, JsonNode> latest = new HashMap<>();
        List<JsonNode> got = new ArrayList<>();
        for (JsonNode row : rows("history", "brokers", source)) {
            var now = row.get("registered").asBoolean() ? Json.pick(row, BROKER_KEYS) : Json.object();
            if (!now.equals(latest.put(row.get("brokerId"), now))) {
                got.add(Json.pick(row, "offset", "timestamp", "brokerId", "registered").setAll(now));
            }
        }
        Check.sameItems(replayed.brokerChanges(), got, "history brokers");
    }

    private List<JsonNode> rows(Object... arguments) throws Exception {
        return scope.kraftlog(arguments, "-o", "jsonl").ok().rows();
    }

    private static List<String> comparable(List<JsonNode> state) {
        return state.stream().filter(row -> !isIdleMigrationState(row))
            .map(row -> Json.canonical(Json.pick(row, "type", "version", "data")).toString()).sorted().toList();
    }

    /** A 3.x image spells out "no migration" and a 4.x image does not, and a log does not say which release reads it. */
    private static boolean isIdleMigrationState(JsonNode row) {
        return row.get("type").asText().equals("ZK_MIGRATION_STATE_RECORD")
            && (Kafka.atLeast("4.0") || row.get("data").get("zkMigrationState").asInt() == 0);
    }
}
