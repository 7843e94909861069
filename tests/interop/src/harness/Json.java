package harness;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

/** JSON, through the Jackson that Kafka brings. */
public final class Json {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private Json() { }

    public static JsonNode parse(String text) {
        try {
            return MAPPER.readTree(text);
        } catch (JsonProcessingException failure) {
            throw new AssertionError("not JSON: " + Check.tail(text), failure);
        }
    }

    public static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    /** Maps, lists, arrays, numbers and strings as JSON. */
    public static JsonNode of(Object value) {
        return MAPPER.valueToTree(value);
    }

    /** A row with only these keys. A key that the row lacks becomes null. */
    public static ObjectNode pick(JsonNode row, String... keys) {
        ObjectNode picked = object();
        for (String key : keys) {
            picked.set(key, row.get(key));
        }
        return picked;
    }

    /** Sorts keys and lists of objects, whose order in Kafka's images follows hash maps and means nothing. */
    public static JsonNode canonical(JsonNode value) {
        if (value.isObject()) {
            TreeSet<String> keys = new TreeSet<>();
            value.fieldNames().forEachRemaining(keys::add);
            ObjectNode sorted = object();
            keys.forEach(key -> sorted.set(key, canonical(value.get(key))));
            return sorted;
        }
        if (value.isArray() && value.path(0).isObject()) {
            List<JsonNode> items = new ArrayList<>();
            value.forEach(item -> items.add(canonical(item)));
            items.sort(Comparator.comparing(JsonNode::toString));
            return MAPPER.createArrayNode().addAll(items);
        }
        return value;
    }
}
