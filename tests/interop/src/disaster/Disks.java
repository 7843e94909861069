package disaster;

import harness.Dirs;
import harness.Node;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import oracle.Reflect;
import oracle.Segments;

/** What stopped brokers hold, in folders of any name, as Kafka's record classes read it. kraftlog has no part in this. */
final class Disks {
    /** One record. The value's bytes are taken as Latin-1, so that text can be found in binary values. */
    record Entry(String folder, long offset, int epoch, long producerId, boolean isTransactional, String value) { }

    private final List<Entry> entries = new ArrayList<>();
    private final Map<String, List<Entry>> byValue = new HashMap<>();

    private Disks() { }

    static Disks of(List<Node> brokers) throws IOException {
        return under(brokers.stream().flatMap(broker -> broker.dirs().stream()).toList());
    }

    static Disks under(List<Path> roots) throws IOException {
        Disks disks = new Disks();
        for (Path root : roots) {
            try (Stream<Path> paths = Files.walk(root)) {
                for (Path folder : paths.filter(Files::isDirectory).filter(path -> !path.toString().contains("__cluster_metadata")).toList()) {
                    for (Path segment : Dirs.list(folder, ".log")) {
                        disks.read(segment);
                    }
                }
            }
        }
        return disks;
    }

    /** Each folder's records are together, in the order of its log. */
    List<Entry> entries() {
        return entries;
    }

    /** The copies of a message that lie at the offset that was acknowledged. */
    List<Entry> copiesOf(Writers.Message message) {
        return byValue.getOrDefault(message.value(), List.of()).stream().filter(entry -> entry.offset() == message.offset()).toList();
    }

    boolean hold(Writers.Message message) {
        return !copiesOf(message).isEmpty();
    }

    boolean hold(Readers.Commit commit) {
        return entries.stream().anyMatch(entry -> entry.folder().startsWith(Site.OFFSETS_TOPIC) && entry.value().contains(commit.mark()));
    }

    private void read(Path segment) throws IOException {
        String folder = segment.getParent().getFileName().toString();
        for (Object batch : Segments.recordBatches(segment)) {
            int epoch = (Integer) Reflect.call(batch, "partitionLeaderEpoch");
            long producerId = (Long) Reflect.call(batch, "producerId");
            boolean isTransactional = (Boolean) Reflect.call(batch, "isTransactional");
            for (Object record : (Iterable<?>) batch) {
                ByteBuffer bytes = (ByteBuffer) Reflect.call(record, "value");
                String value = bytes == null ? "" : StandardCharsets.ISO_8859_1.decode(bytes).toString();
                Entry entry = new Entry(folder, (Long) Reflect.call(record, "offset"), epoch, producerId, isTransactional, value);
                entries.add(entry);
                byValue.computeIfAbsent(value, unused -> new ArrayList<>()).add(entry);
            }
        }
    }
}
