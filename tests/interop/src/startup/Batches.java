package startup;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** A sound segment or snapshot as the bytes of its batches, to be spoilt and written back. */
public final class Batches {
    public static final int OFFSET = 0;
    public static final int LENGTH = 8;
    public static final int EPOCH = 12;
    public static final int MAGIC = 16;
    public static final int RECORDS = 61;
    private static final int CRC = 17;
    private static final int ATTRIBUTES = 21;

    private Batches() { }

    public static List<ByteBuffer> read(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        List<ByteBuffer> batches = new ArrayList<>();
        for (int start = 0; start < bytes.length;) {
            int end = start + EPOCH + ByteBuffer.wrap(bytes).getInt(start + LENGTH);
            batches.add(ByteBuffer.wrap(Arrays.copyOfRange(bytes, start, end)));
            start = end;
        }
        return batches;
    }

    /** Writes each batch up to its limit. Snapshots are read-only, so the file is replaced. */
    public static void write(Path file, List<ByteBuffer> batches) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        batches.forEach(batch -> bytes.write(batch.array(), 0, batch.limit()));
        Files.deleteIfExists(file);
        Files.write(file, bytes.toByteArray());
    }

    public static void edit(Path file, Consumer<List<ByteBuffer>> change) throws IOException {
        List<ByteBuffer> batches = read(file);
        change.accept(batches);
        write(file, batches);
    }

    public static void flip(ByteBuffer batch, int position, int bit) {
        batch.put(position, (byte) (batch.get(position) ^ 1 << bit));
    }

    /** Makes the checksum fit again. */
    public static void seal(ByteBuffer batch) {
        CRC32C crc = new CRC32C();
        crc.update(batch.array(), ATTRIBUTES, batch.limit() - ATTRIBUTES);
        batch.putInt(CRC, (int) crc.getValue());
    }
}
