package disaster;

import harness.Dirs;
import harness.Node;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import oracle.Batch;
import oracle.KafkaRecord;
import oracle.Segments;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metadata.NoOpRecord;
import org.apache.kafka.common.metadata.PartitionChangeRecord;
import org.apache.kafka.server.common.ApiMessageAndVersion;

/** Ways to spoil a stopped node's metadata. Those that take an offset strike at the first suitable batch from there. */
final class Damage {
    /** A batch, and the bytes that it takes in its segment. */
    private record Place(Path segment, int start, int end, Batch batch) { }

    private Damage() { }

    /** A broker keeps its messages. A node that is only a controller is left with nothing. */
    static void destroyMetadata(Node node) throws IOException {
        Dirs.delete(node.isBroker() ? node.metadataDir() : node.dir());
    }

    /** Removes the folders that a move of the groups' offsets has left, as Kafka does by default after a minute. */
    static void removeMovedOffsets(Node broker) throws IOException {
        for (Path disk : broker.dirs()) {
            for (Path folder : Dirs.list(disk, "-delete")) {
                if (folder.getFileName().toString().startsWith(Site.OFFSETS_TOPIC)) {
                    Dirs.delete(folder);
                }
            }
        }
    }

    /** The records after the damaged batch stay readable. */
    static void flipBit(Node node, long from) throws IOException {
        Place place = find(node, from, batch -> !batch.isControl());
        byte[] bytes = Files.readAllBytes(place.segment());
        bytes[place.end() - 2] ^= 1;
        Files.write(place.segment(), bytes);
        removeSnapshotsAfter(node, place.batch().baseOffset());
    }

    /** What is left looks like a log whose last write was interrupted. */
    static void truncate(Node node, long from) throws IOException {
        Place place = find(node, from, batch -> !batch.isControl());
        Files.write(place.segment(), Arrays.copyOf(Files.readAllBytes(place.segment()), place.end() - 2));
        removeSnapshotsAfter(node, place.batch().baseOffset());
    }

    /** Replaces a no-op by a change to a topic that never existed, and returns its offset. */
    static long poison(Node node, long from) throws IOException {
        Place place = find(node, from, batch -> batch.records().size() == 1 && batch.records().get(0).message() instanceof NoOpRecord);
        Batch old = place.batch();
        PartitionChangeRecord change = new PartitionChangeRecord().setTopicId(new Uuid(7, 7)).setPartitionId(0).setLeader(11);
        Batch bad = new Batch(old.baseOffset(), old.epoch(), old.timestamp(), List.of(KafkaRecord.of(new ApiMessageAndVersion(change, (short) 0))));
        byte[] bytes = Files.readAllBytes(place.segment());
        ByteArrayOutputStream spliced = new ByteArrayOutputStream();
        spliced.write(bytes, 0, place.start());
        spliced.write(Segments.encode(bad));
        spliced.write(bytes, place.end(), bytes.length - place.end());
        Files.write(place.segment(), spliced.toByteArray());
        // A controller exits on the record, but a broker logs an error, goes on, and writes snapshots.
        if (node.isController()) {
            removeSnapshotsAfter(node, old.baseOffset());
        }
        return old.baseOffset();
    }

    private static Place find(Node node, long from, Predicate<Batch> suits) throws IOException {
        for (Path segment : Dirs.list(node.metadataDir(), ".log")) {
            byte[] bytes = Files.readAllBytes(segment);
            int start = 0;
            for (Batch batch : Segments.readFile(segment)) {
                int end = start + Segments.batchSize(bytes, start);
                if (batch.baseOffset() >= from && suits.test(batch)) {
                    return new Place(segment, start, end, batch);
                }
                start = end;
            }
        }
        throw new AssertionError("node " + node.id() + " has no batch to spoil from offset " + from);
    }

    private static void removeSnapshotsAfter(Node node, long offset) throws IOException {
        for (Path snapshot : Dirs.list(node.metadataDir(), ".checkpoint")) {
            if (Long.parseLong(snapshot.getFileName().toString().split("-")[0]) > offset) {
                Files.delete(snapshot);
            }
        }
    }
}
