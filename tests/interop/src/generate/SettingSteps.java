package generate;

import static generate.Draft.fields;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.Json;
import java.util.ArrayList;
import java.util.List;

/** Random changes to configs, quotas, ACLs and credentials. A step that the state does not allow adds nothing. */
record SettingSteps(Draft draft, Dice dice) {
    private static final int TOPIC = 2;
    private static final int BROKER = 4;
    private static final List<String> USERS = List.of("alice", "CN=b\u00f6b, O=\"x\"", "a/b");

    void config() {
        List<JsonNode> topics = draft.all("TOPIC_RECORD");
        ObjectNode data = topics.isEmpty() || dice.oneIn(3)
            ? fields("resourceType", BROKER, "resourceName", dice.pick(List.of("", "1")),
                "name", dice.pick(List.of("log.retention.ms", "ssl.key.password")))
            : fields("resourceType", TOPIC, "resourceName", dice.pick(topics).get("name"),
                "name", dice.pick(List.of("retention.ms", "cleanup.policy")));
        draft.add("CONFIG_RECORD", 0, data.put("value", dice.oneIn(3) ? null : dice.text(dice.below(4))));
    }

    void quota() {
        // An entity is a set, so the order of its parts must not matter.
        List<ObjectNode> entity = new ArrayList<>();
        for (String type : dice.oneIn(4) ? List.of("ip") : dice.some(1, List.of("user", "client-id"))) {
            entity.add(fields("entityType", type, "entityName", dice.oneIn(2) ? null : type.equals("ip") ? "127.0.0.1" : "alice"));
        }
        draft.add("CLIENT_QUOTA_RECORD", 0, fields("entity", entity, "key", dice.pick(List.of("producer_byte_rate", "request_percentage")),
            "value", dice.below(100_000_000) / 4.0, "remove", dice.oneIn(3)));
    }

    void acl() {
        List<JsonNode> acls = draft.all("ACCESS_CONTROL_ENTRY_RECORD");
        if (!acls.isEmpty() && dice.oneIn(3)) {
            draft.add("REMOVE_ACCESS_CONTROL_ENTRY_RECORD", 0, Json.pick(dice.pick(acls), "id"));
        } else {
            draft.add("ACCESS_CONTROL_ENTRY_RECORD", 0, fields("id", dice.uuid().toString(), "resourceType", 2 + dice.below(5),
                "resourceName", dice.text(3), "patternType", 3 + dice.below(2), "principal", principal(), "host", "*",
                "operation", 2 + dice.below(11), "permissionType", 2 + dice.below(2)));
        }
    }

    void scram() {
        List<JsonNode> credentials = draft.all("USER_SCRAM_CREDENTIAL_RECORD");
        if (!credentials.isEmpty() && dice.oneIn(3)) {
            draft.add("REMOVE_USER_SCRAM_CREDENTIAL_RECORD", 0, Json.pick(dice.pick(credentials), "name", "mechanism"));
        } else if (draft.level() >= Level.SCRAM) {
            draft.add("USER_SCRAM_CREDENTIAL_RECORD", 0, fields("name", dice.pick(USERS), "mechanism", 1 + dice.below(2),
                "salt", dice.bytes(1 + dice.below(9)), "storedKey", dice.bytes(32), "serverKey", dice.bytes(32), "iterations", 4096 + dice.below(100)));
        }
    }

    void token() {
        List<JsonNode> tokens = draft.all("DELEGATION_TOKEN_RECORD");
        if (!tokens.isEmpty() && dice.oneIn(3)) {
            draft.add("REMOVE_DELEGATION_TOKEN_RECORD", 0, Json.pick(dice.pick(tokens), "tokenId"));
        } else if (draft.level() >= Level.TOKENS) {
            long issued = 1_700_000_000_000L + dice.below(1000);
            draft.add("DELEGATION_TOKEN_RECORD", 0, fields("owner", principal(), "requester", principal(),
                "renewers", dice.repeat(dice.below(3), this::principal), "issueTimestamp", issued, "maxTimestamp", issued + 2000,
                "expirationTimestamp", issued + dice.below(2000), "tokenId", "token-" + dice.below(3)));
        }
    }

    private String principal() {
        return "User:" + dice.pick(USERS);
    }
}
