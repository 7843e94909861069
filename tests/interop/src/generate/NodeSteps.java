package generate;

import static generate.Draft.fields;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.Json;
import java.util.ArrayList;
import java.util.List;

/** Random events in the lives of brokers and controllers. A step that the state does not allow adds nothing. */
record NodeSteps(Draft draft, Dice dice) {
    static final List<Integer> BROKER_IDS = List.of(0, 1, 2, 3, 1001, Integer.MAX_VALUE);

    void register() {
        int level = draft.level();
        int version = level >= Level.CORDONS ? 4 : level >= Level.DIRECTORIES ? 3 : level >= Level.MIGRATION ? 2
            : level >= Level.CONTROLLED_SHUTDOWN ? 1 : 0;
        ObjectNode data = registration().put("brokerId", dice.pick(BROKER_IDS)).put("brokerEpoch", draft.nextOffset())
            .put("rack", dice.oneIn(2) ? null : dice.text(dice.below(3))).put("fenced", !dice.oneIn(4))
            .put("inControlledShutdown", version >= 1 && dice.oneIn(5)).put("isMigratingZkBroker", version >= 2 && dice.oneIn(5));
        List<String> directories = directories();
        if (version >= 3) {
            data.set("logDirs", Json.of(directories));
        }
        if (version >= 4 && dice.oneIn(2)) {
            data.set("cordonedLogDirs", Json.of(dice.some(0, directories)));
        }
        draft.add("REGISTER_BROKER_RECORD", version, data);
    }

    void change() {
        List<JsonNode> brokers = draft.all("REGISTER_BROKER_RECORD");
        if (brokers.isEmpty()) {
            return;
        }
        JsonNode broker = dice.pick(brokers);
        int level = draft.level();
        // Every release still replays the older pair.
        if (level < Level.REGISTRATION_CHANGE || dice.oneIn(6)) {
            draft.add(dice.pick(List.of("FENCE_BROKER_RECORD", "UNFENCE_BROKER_RECORD")), 0,
                fields("id", broker.get("brokerId"), "epoch", broker.get("brokerEpoch")));
            return;
        }
        int version = dice.below(level >= Level.CORDONS ? 4 : level >= Level.DIRECTORIES ? 3 : level >= Level.CONTROLLED_SHUTDOWN ? 2 : 1);
        ObjectNode data = Json.pick(broker, "brokerId", "brokerEpoch").put("fenced", dice.below(3) - 1);
        if (version >= 1) {
            data.put("inControlledShutdown", dice.below(2));
        }
        List<String> directories = new ArrayList<>();
        broker.path("logDirs").forEach(id -> directories.add(id.asText()));
        if (version >= 2) {
            data.set("logDirs", Json.of(dice.oneIn(3) ? directories() : dice.some(0, directories)));
        }
        if (version >= 3 && !dice.oneIn(4)) {
            data.set("cordonedLogDirs", Json.of(dice.some(0, directories)));
        }
        draft.add("BROKER_REGISTRATION_CHANGE_RECORD", version, data);
    }

    void unregister() {
        List<JsonNode> brokers = draft.all("REGISTER_BROKER_RECORD");
        if (!brokers.isEmpty() && dice.oneIn(2)) {
            draft.add("UNREGISTER_BROKER_RECORD", 0, Json.pick(dice.pick(brokers), "brokerId", "brokerEpoch"));
        }
    }

    void controller() {
        List<JsonNode> controllers = draft.all("REGISTER_CONTROLLER_RECORD");
        if (draft.level() >= Level.UNREGISTER_CONTROLLER && !controllers.isEmpty() && dice.oneIn(2)) {
            draft.add("UNREGISTER_CONTROLLER_RECORD", 0, Json.pick(dice.pick(controllers), "controllerId"));
        } else if (draft.level() >= Level.CONTROLLERS) {
            draft.add("REGISTER_CONTROLLER_RECORD", 0, registration().put("controllerId", dice.below(3)).put("zkMigrationReady", dice.oneIn(2)));
        }
    }

    void producerIds() {
        List<JsonNode> brokers = draft.all("REGISTER_BROKER_RECORD");
        if (!brokers.isEmpty()) {
            long next = draft.all("PRODUCER_IDS_RECORD").stream().mapToLong(data -> data.get("nextProducerId").asLong()).sum() + 1000;
            draft.add("PRODUCER_IDS_RECORD", 0, Json.pick(dice.pick(brokers), "brokerId", "brokerEpoch").put("nextProducerId", next));
        }
    }

    private ObjectNode registration() {
        List<ObjectNode> endPoints = dice.some(1, List.of("PLAIN", "SSL", "INTERNAL")).stream()
            .map(name -> fields("name", name, "host", "h" + dice.text(3), "port", dice.below(65_536), "securityProtocol", dice.below(4))).toList();
        List<ObjectNode> features = dice.some(0, List.of("metadata.version", "kraft.version", "group.version")).stream()
            .map(name -> fields("name", name, "minSupportedVersion", dice.below(2), "maxSupportedVersion", 1 + dice.below(40))).toList();
        return fields("incarnationId", dice.uuid().toString(), "endPoints", endPoints, "features", features);
    }

    private List<String> directories() {
        return dice.repeat(dice.below(4), () -> dice.uuid().toString());
    }
}
