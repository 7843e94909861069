package suites;

import com.fasterxml.jackson.databind.JsonNode;
import configs.Definitions;
import configs.Layouts;
import configs.Table;
import harness.Check;
import harness.Kafka;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import oracle.Reflect;
import org.apache.kafka.common.utils.Utils;

/** Holds the table of config keys, and the rules that use it, against this release's own. No server is started. */
@Runs(tier = Tier.QUICK)
public final class ConfigKeys implements Suite {
    private static final List<String> VALUES = List.of("", "-1", "0", "1", "TRUE", "0.5f", "a,,b", "100000", "2147483648");
    private static final Set<String> REFUSALS = Set.of("bad-setting", "blocking-setting", "controller-not-voter");
    /** Keys with values that Kafka accepts as it reads the file, and fails on later. The suites that start it have those. */
    private static final String LATER = "(?s).*;(authorizer.class.name|broker.heartbeat.interval.ms|log.flush.*|metadata.log.segment.*"
        + "|process.roles|remote.log.storage.system.enable|metrics.recording.level|replica.selector.class|log.cleaner.*|log.segment.*|log.message.timestamp.*)=[^;]*";

    @Override
    public void run(Scope suite) {
        suite.test("the table has each key as Kafka defines it", test -> Check.sameItems(
            List.copyOf(Definitions.all().entrySet()), List.copyOf(new Table().of(Kafka.LINE).entrySet()), "the keys"));
        suite.test("roles, listeners and rules across keys", test -> compare(test, Layouts.ALL));
        for (String value : VALUES) {
            suite.test("each key as '" + value + "'", test -> compare(test, new TreeSet<>(Definitions.broker().keySet()).stream()
                .filter(key -> !key.matches("(metadata\\.)?log\\.dirs?")).map(key -> Layouts.COMBINED + key + "=" + value).toList()));
        }
    }

    private static void compare(Scope test, List<String> layouts) throws Exception {
        Map<String, String> files = new LinkedHashMap<>();
        for (String layout : layouts) {
            // Each file needs a directory of its own to count as a node of its own.
            String text = "metadata.log.dir=none-" + files.size() + ";" + layout;
            files.put(test.write(files.size() + ".properties", text.replace(';', '\n')).toString(), layout);
        }
        Map<String, String> refusals = new HashMap<>();
        Set<String> unchecked = new TreeSet<>();
        for (JsonNode finding : test.kraftlog("check", List.copyOf(files.keySet()), "--upgrade-to", Kafka.LINE, "-o", "jsonl").run().rows()) {
            String message = finding.get("message").asText();
            if (REFUSALS.contains(finding.get("code").asText()) && finding.get("atStart").asText().equals("refuses")) {
                refusals.put(finding.get("file").asText(), message);
            } else if (finding.get("code").asText().equals("indirect-settings")) {
                unchecked.add(finding.get("file").asText());
            }
        }
        List<String> differences = new ArrayList<>();
        for (String file : files.keySet()) {
            String kafkas = refusal(Path.of(file));
            if (kafkas == null ? refusals.containsKey(file) && !files.get(file).matches(LATER) : !refusals.containsKey(file) && !unchecked.contains(file)) {
                differences.add(files.get(file).replace(Layouts.COMBINED, "") + "\n    Kafka: " + kafkas + "\n    check: " + refusals.get(file));
            }
        }
        Check.that(differences.isEmpty(), String.join("\n", differences));
    }

    private static String refusal(Path file) throws Exception {
        try {
            Reflect.call(Kafka.firstClass("kafka.server.KafkaConfig"), "fromProps", Utils.loadProps(file.toString()), false);
            return null;
        } catch (IllegalStateException refusal) {
            return String.valueOf(refusal.getCause());
        }
    }
}
