package mistakes;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Dirs;
import harness.InProcess;
import harness.Json;
import harness.Kafka;
import harness.Ports;
import harness.Result;
import harness.Scope;
import harness.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.common.utils.Utils;

/** A copy of a {@link Layout}, for an operator to make mistakes on. */
public final class Site {
    /** The code of a case. */
    public interface Body {
        void run(Site site) throws Exception;
    }

    private static final Pattern ADDRESS = Pattern.compile(Pattern.quote(Ports.HOST) + ":\\d+");

    public final Scope scope;
    public final Layout layout;
    public final String clusterId;
    public final List<Machine> machines = new ArrayList<>();
    private final Path dir;

    private Site(Scope scope, Layout layout, Path template) throws IOException {
        this.scope = scope;
        this.layout = layout;
        dir = Dirs.copy(template, scope.dir().resolve("site"));
        Map<String, String> moved = new HashMap<>();
        for (Path config : Dirs.list(dir, ".properties")) {
            String text = Files.readString(config).replace(template.toString(), dir.toString());
            // New ports keep a server that is slow to stop out of the next trial. A dynamic quorum's are in its log.
            if (layout != Layout.DYNAMIC_QUORUM) {
                text = ADDRESS.matcher(text).replaceAll(old -> moved.computeIfAbsent(old.group(), unused -> freeAddress()));
            }
            machines.add(new Machine(config, text).set("controlled.shutdown.enable", false));
        }
        clusterId = Utils.loadProps(node(1).dir().resolve("meta.properties").toString()).getProperty("cluster.id");
    }

    public static void test(Scope suite, Layout layout, String title, Body body) {
        suite.test(title, test -> body.run(new Site(test, layout, layout.template(suite))));
    }

    public static String freeAddress() {
        return Ports.HOST + ":" + Ports.free();
    }

    public Machine node(int id) {
        return machines.stream().filter(machine -> machine.id == id).findFirst().orElseThrow();
    }

    public List<Machine> controllers() {
        return machines.stream().filter(machine -> machine.isController).toList();
    }

    public List<Machine> brokers() {
        return machines.stream().filter(machine -> machine.isBroker).toList();
    }

    /** A path at which there is nothing yet. */
    public Path path(String name) {
        return dir.resolve(name);
    }

    public void setOnAll(String key, Object value) throws IOException {
        for (Machine machine : machines) {
            machine.set(key, value);
        }
    }

    /** Appends a record to the voters' logs, from JSON in single quotes. */
    public void append(String type, String json, Object... values) throws Exception {
        String row = "{\"type\":\"" + type + "\",\"data\":" + json.formatted(values).replace('\'', '"') + "}\n";
        scope.kraftlog("produce", controllers().stream().map(Machine::dir).toList(), "--apply", "--unchecked", "--risk-fork",
            "--backup-dir", scope.dir().resolve("backups")).stdin(row).ok();
    }

    /** The resource is such as {@code TOPIC:solo}, or {@code BROKER:} for the whole cluster. */
    public void store(String resource, String key, Object value) throws Exception {
        String[] parts = resource.split(":", 2);
        append("Config", "{'resourceType':'%s','resourceName':'%s','name':'%s','value':'%s'}", parts[0], parts[1], key, value);
    }

    public void clusterAcl(String principal, String operation, String permission) throws Exception {
        append("AccessControlEntry", "{'resourceType':'CLUSTER','resourceName':'kafka-cluster','principal':'%s','operation':'%s','permissionType':'%s'}",
            principal, operation, permission);
    }

    /** Gives every node the first voter's log, and a snapshot of its end. */
    public void snapshot() throws Exception {
        Path source = node(1).metadataDir();
        scope.kraftlog("snapshot", node(1).dir(), "--into", path("snapshot")).ok();
        for (Path file : Dirs.list(path("snapshot"), ".checkpoint")) {
            Files.copy(file, source.resolve(file.getFileName()));
        }
        for (Machine machine : machines.stream().filter(machine -> !machine.isController).toList()) {
            Dirs.delete(machine.metadataDir());
            Files.delete(Dirs.copy(source, machine.metadataDir()).resolve("quorum-state"));
        }
    }

    /** Runs Kafka's formatter, which leaves formatted directories alone. */
    public Result format(Machine machine, String id, Object... arguments) throws Exception {
        return InProcess.run(Tool.STORAGE, "format", "--config", machine.config, "--cluster-id=" + id, "--ignore-formatted", arguments);
    }

    /** The output of {@code check} on every node's configuration. If it cannot run, that has only the key {@code failure}. */
    public JsonNode check(Object... arguments) throws Exception {
        Result result = scope.kraftlog("check", machines.stream().map(machine -> machine.config).toList(), arguments, "-o", "json").run();
        return result.exit() == 2 ? Json.of(Map.of("failure", result.stderr())) : result.json();
    }

    /** The same, for a start of the release under test. */
    public JsonNode checkForThisRelease() throws Exception {
        return check("--upgrade-to", Kafka.LINE);
    }
}
