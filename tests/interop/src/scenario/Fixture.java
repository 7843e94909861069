package scenario;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Dirs;
import harness.Json;
import harness.Kafka;
import harness.Node;
import harness.Scope;
import harness.Tool;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import oracle.Batch;
import oracle.Replayed;
import oracle.Segments;

/** A folder under {@code fixtures/}: node directories, with Kafka's answers for the first in {@code expected/}. */
public record Fixture(Path folder) {
    private static final int STATES = 6;
    private static final String METADATA = "__cluster_metadata-0";

    public static Fixture named(String name) {
        return new Fixture(Scope.ROOT.resolve("fixtures").resolve(name));
    }

    /** Replaces all but the README with this run. */
    public void save(Run run) throws IOException {
        for (Path old : Dirs.list(Files.createDirectories(folder), "")) {
            if (!old.endsWith("README.md")) {
                Dirs.delete(old);
            }
        }
        for (Node node : run.nodes()) {
            Path copy = Dirs.copy(node.dir(), folder.resolve(node.dir().getFileName()));
            Files.deleteIfExists(copy.resolve(".lock"));
            for (Path index : Dirs.list(copy.resolve(METADATA), "index")) {
                trimPadding(index);
            }
            Files.writeString(folder.resolve(node.config().getFileName()), Files.readString(node.config()).replace(node.dir().getParent() + "/", ""));
        }
        Files.write(folder.resolve("actions.txt"), Stream.concat(Stream.of("Apache Kafka " + Kafka.VERSION), run.journal().stream()).toList());
        saveAnswers(Segments.read(run.nodes().get(0).metadataDir()));
        refuseLocalPaths(run.nodes().get(0).dir().getParent());
    }

    /** Writes what this release's kafka-dump-log prints for the first node, after a line of its arguments. */
    public void saveDump(Scope scope) throws Exception {
        String files = Dirs.list(folder.resolve("node-1").resolve(METADATA), "").stream().map(file -> folder.relativize(file).toString())
            .filter(file -> file.endsWith(".log") || file.endsWith(".checkpoint")).collect(Collectors.joining(","));
        List<String> arguments = List.of("--cluster-metadata-decoder", "--files", files);
        Files.writeString(answers().resolve("dump-metadata.txt"),
            String.join(" ", arguments) + "\n" + scope.tool(Tool.DUMP_LOG, arguments).in(folder).ok().stdout());
    }

    /** What this release's kafka-dump-log prints of node 1's segments and snapshots. */
    public String printLog(Scope scope, String... flags) throws Exception {
        List<Path> files = Dirs.list(folder.resolve("node-1").resolve(METADATA), "").stream()
            .filter(file -> file.toString().endsWith(".log") || file.toString().endsWith(".checkpoint")).toList();
        return printLog(scope, folder, files, flags);
    }

    public static String printLog(Scope scope, Path in, List<Path> files, String... flags) throws Exception {
        String names = files.stream().map(file -> in.relativize(file).toString()).collect(Collectors.joining(","));
        return scope.tool(Tool.DUMP_LOG, "--cluster-metadata-decoder", List.of(flags), "--files", names)
            .env("LC_ALL", "C.UTF-8").in(in).ok().stdout();
    }

    public static void writeRows(Path file, List<JsonNode> rows) throws IOException {
        Files.write(file, rows.stream().map(JsonNode::toString).toList());
    }

    private void saveAnswers(List<Batch> log) throws IOException {
        Replayed replayed = new Replayed(log);
        List<Long> ends = List.copyOf(replayed.states().keySet());
        List<JsonNode> states = new ArrayList<>();
        for (int index = 0; index < STATES; index++) {
            long offset = ends.get(index * (ends.size() - 1) / (STATES - 1));
            states.add(Json.object().put("offset", offset).set("records", Json.of(replayed.states().get(offset).rows())));
        }
        writeRows(answers().resolve("states.jsonl"), states);
        writeRows(answers().resolve("partitions.jsonl"), replayed.partitionChanges());
        writeRows(answers().resolve("brokers.jsonl"), replayed.brokerChanges());
    }

    private Path answers() throws IOException {
        return Files.createDirectories(folder.resolve("expected").resolve("node-1"));
    }

    /** A crash leaves an index padded to 10 MB with zeros. Kafka cuts them off at a clean stop. */
    private static void trimPadding(Path index) throws IOException {
        int entryBytes = index.toString().endsWith(".timeindex") ? 12 : 8;
        byte[] bytes = Files.readAllBytes(index);
        int used = bytes.length;
        while (used > 0 && bytes[used - 1] == 0) {
            used--;
        }
        Files.write(index, Arrays.copyOf(bytes, (used + entryBytes - 1) / entryBytes * entryBytes));
    }

    private void refuseLocalPaths(Path scratch) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Check.that(!Files.readString(file, StandardCharsets.ISO_8859_1).contains(scratch.toString()), file + " holds a local path");
            }
        }
    }
}
