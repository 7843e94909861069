package live;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Cluster;
import harness.Node;
import harness.Scope;
import harness.Tool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.common.config.ConfigResource;

/** Asking a running quorum, with kraftlog and with Kafka's tool. */
public final class Quorums {
    private Quorums() { }

    public static JsonNode status(Scope test, String controllers) throws Exception {
        return test.kraftlog("metadata-quorum", "--bootstrap-controller", controllers, "--timeout", "3m", "describe", "--status", "-o", "json")
            .ok().json();
    }

    /** By Kafka's own client. Each try gets a new one, since one that was pointed to a dead leader stays with it. */
    public static QuorumInfo info(Cluster cluster) throws Exception {
        AtomicReference<QuorumInfo> info = new AtomicReference<>();
        Check.eventually("a leader", () -> {
            try (Admin admin = Admin.create(Map.of("bootstrap.controllers", cluster.bootstrapControllers(),
                "default.api.timeout.ms", 5000, "request.timeout.ms", 5000))) {
                info.set(admin.describeMetadataQuorum().quorumInfo().get());
            }
            return true;
        });
        return info.get();
    }

    public static Node leader(Cluster cluster) throws Exception {
        int id = info(cluster).leaderId();
        return cluster.controllers().stream().filter(node -> node.id() == id).findFirst().orElseThrow();
    }

    /** Both tools print the same, apart from offsets and times. An election between the two runs earns another try. */
    public static void describeAlike(Scope test, Object... arguments) throws Exception {
        for (int triesLeft = 2; ; triesLeft--) {
            String wanted = steady(test.tool(Tool.METADATA_QUORUM, arguments).ok().stdout());
            String got = steady(test.kraftlog("metadata-quorum", arguments).ok().stdout());
            if (wanted.equals(got) || triesLeft == 0) {
                Check.sameText(wanted, got, "describe");
                return;
            }
        }
    }

    /** Commits one batch that sets this many configs of about a kilobyte each, without needing a broker. */
    public static void writeConfigs(Admin admin, int count, Object mark) throws Exception {
        List<AlterConfigOp> changes = IntStream.range(0, count)
            .mapToObj(index -> new AlterConfigOp(new ConfigEntry("filler." + index, mark + "x".repeat(1000)), AlterConfigOp.OpType.SET)).toList();
        admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.BROKER, ""), changes)).all().get();
    }

    private static String steady(String output) {
        return output.lines().map(Quorums::steadyLine).collect(Collectors.joining("\n", "", output.endsWith("\n") ? "\n" : ""));
    }

    /** A cell keeps its width, which its heading sets, so that padding is compared too. */
    private static String steadyLine(String line) {
        String[] cells = line.split("\t", -1);
        for (int column = 2; column < Math.min(cells.length, 6); column++) {
            if (cells[column].matches("\\d+( ms ago)? *")) {
                cells[column] = (cells[column].contains("ago") ? "A" : "N").repeat(cells[column].length());
            }
        }
        return String.join("\t", cells).replaceFirst("^((HighWatermark|MaxFollowerLag|MaxFollowerLagTimeMs): +)\\d+$", "$1N");
    }
}
