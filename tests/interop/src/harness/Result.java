package harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** What a finished program left. */
public record Result(String command, int exit, byte[] stdoutBytes, String stderr) {
    public String stdout() {
        return new String(stdoutBytes, StandardCharsets.UTF_8);
    }

    /** Standard output as one JSON document. */
    public JsonNode json() {
        return Json.parse(stdout());
    }

    /** Standard output as JSON lines. */
    public List<JsonNode> rows() {
        return stdout().lines().map(Json::parse).toList();
    }

    public Result expectExit(int wanted) {
        if (exit != wanted) {
            throw new AssertionError("exit " + exit + ", not " + wanted + ", from " + command
                + "\n--- stdout\n" + Check.tail(stdout()) + "\n--- stderr\n" + Check.tail(stderr));
        }
        return this;
    }
}
