package disaster;

import generate.Dice;
import harness.Check;
import harness.Dirs;
import harness.Node;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import oracle.Reflect;
import oracle.Segments;
import startup.Embedded;

/** The files that a crash leaves, for a server that shares this JVM and so cannot be killed. */
final class Crash {
    /** Less than any batch, and enough to hold its offset and length. */
    private static final int TORN_BYTES = 40;

    private Crash() { }

    /** Copies a broker's disks while it runs, stops it, and puts the copies in their place. */
    static void crash(Node broker, Embedded server) throws Exception {
        for (Path disk : broker.dirs()) {
            copyAtRest(disk, copyOf(disk));
        }
        server.stop();
        // Raft goes on until the stop, and a voter must not forget what it has acknowledged.
        Path metadata = copyOf(broker.dir()).resolve(broker.metadataDir().getFileName());
        Dirs.delete(metadata);
        Files.move(broker.metadataDir(), metadata);
        for (Path disk : broker.dirs()) {
            Dirs.delete(disk);
            Files.move(copyOf(disk), disk);
        }
    }

    /** Leaves the beginning of one more batch at the end of some of a stopped node's logs. */
    static void tearLastWrites(Node node, Dice dice) throws IOException {
        for (Path disk : node.dirs()) {
            for (Path folder : Dirs.list(disk, "")) {
                if (Files.isDirectory(folder) && dice.oneIn(3)) {
                    tear(Dirs.list(folder, ".log"));
                }
            }
        }
    }

    /** Copies a directory that is in use, again and again until no partition's file has changed meanwhile. */
    static void copyAtRest(Path from, Path to) throws InterruptedException {
        Check.eventually("a quiet moment in " + from, () -> {
            List<String> before = listing(from);
            Dirs.delete(to);
            Dirs.copy(from, to);
            return before.equals(listing(from));
        });
    }

    private static void tear(List<Path> segments) throws IOException {
        if (segments.isEmpty()) {
            return;
        }
        Path segment = segments.get(segments.size() - 1);
        Object last = null;
        int end = 0;
        for (Object batch : Segments.recordBatches(segment)) {
            last = batch;
            end += (Integer) Reflect.call(batch, "sizeInBytes");
        }
        if (last != null && end == Files.size(segment)) {
            int start = end - (Integer) Reflect.call(last, "sizeInBytes");
            byte[] header = Arrays.copyOfRange(Files.readAllBytes(segment), start, start + TORN_BYTES);
            ByteBuffer.wrap(header).putLong((Long) Reflect.call(last, "nextOffset"));
            Files.write(segment, header, StandardOpenOption.APPEND);
        }
    }

    private static List<String> listing(Path disk) throws IOException {
        List<String> files = new ArrayList<>();
        try (Stream<Path> paths = Files.walk(disk)) {
            for (Path path : paths.filter(each -> !each.toString().contains("__cluster_metadata")).sorted().toList()) {
                files.add(path + " " + Files.size(path));
            }
        }
        return files;
    }

    private static Path copyOf(Path disk) {
        return disk.resolveSibling(disk.getFileName() + ".crashed");
    }
}
