package live;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Dirs;
import harness.Json;
import harness.Node;
import harness.Scope;
import java.nio.file.Path;
import java.util.List;
import oracle.Batch;
import oracle.Segments;

/** Fetched copies, and holding them against a node's own directory. */
public final class Copies {
    private Copies() { }

    /** Fetches once, and returns the summary. */
    public static JsonNode fetch(Scope test, String controllers, Path copy, Object... more) throws Exception {
        return test.kraftlog("fetch", "--bootstrap-controller", controllers, "--into", copy, "-o", "json", more).ok().json();
    }

    public static Path folder(Path copy) {
        return copy.resolve("__cluster_metadata-0");
    }

    /** The names of the snapshots in a metadata folder, without what formatting wrote. */
    public static List<String> snapshots(Path folder) throws Exception {
        return Dirs.list(folder, ".checkpoint").stream().map(path -> path.getFileName().toString())
            .filter(name -> name.matches("\\d{20}-\\d{10}\\.checkpoint") && offset(name) > 0).toList();
    }

    /** The offset in the name of a segment or snapshot. */
    public static long offset(String fileName) {
        return Long.parseLong(fileName.substring(0, 20));
    }

    public static void awaitTopic(Scope test, Path copy, String topic) throws Exception {
        Check.eventually(topic + " in the copy", () -> test.kraftlog("show", "topics", copy).run().stdout().contains(topic));
    }

    /** Kafka's classes read the same batches from both, the states at the copy's end are equal, and the copy is sound. */
    public static void sameAs(Scope test, Node node, Path copy) throws Exception {
        List<Batch> ours = Segments.read(folder(copy));
        long first = ours.get(0).baseOffset();
        long last = ours.get(ours.size() - 1).lastOffset();
        Check.eventually("node " + node.id() + " to have offset " + last,
            () -> Segments.read(node.metadataDir()).stream().anyMatch(batch -> batch.lastOffset() >= last));
        List<Batch> theirs = Segments.read(node.metadataDir()).stream()
            .filter(batch -> batch.baseOffset() >= first && batch.lastOffset() <= last).toList();
        Check.sameItems(rows(theirs), rows(ours), "records");
        Check.sameItems(state(test, node.dir(), last), state(test, copy, last), "state at " + last);
        test.kraftlog("check", copy).ok();
    }

    public static List<String> state(Scope test, Path source, long offset) throws Exception {
        return test.kraftlog("show", "records", source, "--at", offset, "--show-secrets", "-o", "jsonl").ok().rows().stream()
            .filter(row -> !row.get("type").asText().equals("ZK_MIGRATION_STATE_RECORD"))
            .map(row -> Json.canonical(row).toString()).sorted().toList();
    }

    private static List<JsonNode> rows(List<Batch> batches) {
        return batches.stream().flatMap(batch -> batch.rows().stream()).toList();
    }
}
