package oracle;

import harness.Dirs;
import harness.Kafka;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.kafka.common.header.Header;

/** Segment files, read and written by Kafka's record classes, whose package and signatures vary by release. */
public final class Segments {
    private static final int HEADER_BYTES = 61;
    private static final int CRC_POSITION = 17;
    private static final int ATTRIBUTES_POSITION = 21;
    private static final int UNCOUNTED_BYTES = 12;
    private static final short CONTROL = 0x20;

    private Segments() { }

    /** All batches in the segments of a {@code __cluster_metadata-0} folder. */
    public static List<Batch> read(Path folder) throws IOException {
        List<Batch> batches = new ArrayList<>();
        for (Path segment : Dirs.list(folder, ".log")) {
            batches.addAll(readFile(segment));
        }
        return batches;
    }

    /** The batches of one segment or checkpoint. */
    public static List<Batch> readFile(Path path) throws IOException {
        List<Batch> batches = new ArrayList<>();
        for (Object batch : recordBatches(path)) {
            List<KafkaRecord> records = new ArrayList<>();
            for (Object record : (Iterable<?>) batch) {
                records.add(KafkaRecord.decode((ByteBuffer) Reflect.call(record, "key"), (ByteBuffer) Reflect.call(record, "value")));
            }
            batches.add(new Batch((Long) Reflect.call(batch, "baseOffset"), (Integer) Reflect.call(batch, "partitionLeaderEpoch"),
                (Long) Reflect.call(batch, "maxTimestamp"), records));
        }
        return batches;
    }

    /** Kafka's {@code RecordBatch} for each whole batch in a segment of any topic. Each is an iterable of records. */
    public static Iterable<?> recordBatches(Path path) throws IOException {
        Object file = Reflect.call(recordClass("MemoryRecords"), "readableRecords", ByteBuffer.wrap(Files.readAllBytes(path)));
        return (Iterable<?>) Reflect.call(file, "batches");
    }

    /** The size of the batch that starts at this position of a segment. */
    public static int batchSize(byte[] segment, int position) {
        return UNCOUNTED_BYTES + ByteBuffer.wrap(segment).getInt(position + Long.BYTES);
    }

    /** Writes one segment into the folder, and returns its path. */
    public static Path write(Path folder, List<Batch> batches) throws IOException {
        ByteArrayOutputStream segment = new ByteArrayOutputStream();
        for (Batch batch : batches) {
            segment.write(encode(batch));
        }
        return Files.write(Files.createDirectories(folder).resolve("%020d.log".formatted(batches.get(0).baseOffset())), segment.toByteArray());
    }

    public static byte[] encode(Batch batch) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        int count = batch.records().size();
        for (int index = 0; index < count; index++) {
            KafkaRecord record = batch.records().get(index);
            writeRecord(new DataOutputStream(body), index, record.key(), record.value());
        }
        ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + body.size());
        bytes.putLong(batch.baseOffset()).putInt(bytes.capacity() - UNCOUNTED_BYTES).putInt(batch.epoch()).put((byte) 2).putInt(0)
            .putShort(batch.isControl() ? CONTROL : 0).putInt(count - 1).putLong(batch.timestamp()).putLong(batch.timestamp())
            .putLong(-1).putShort((short) -1).putInt(-1).putInt(count).put(body.toByteArray());
        CRC32C crc = new CRC32C();
        crc.update(bytes.array(), ATTRIBUTES_POSITION, bytes.capacity() - ATTRIBUTES_POSITION);
        return bytes.putInt(CRC_POSITION, (int) crc.getValue()).array();
    }

    private static void writeRecord(DataOutputStream out, int offsetDelta, byte[] key, byte[] value) throws IOException {
        try {
            recordClass("DefaultRecord")
                .getMethod("writeTo", DataOutputStream.class, int.class, long.class, ByteBuffer.class, ByteBuffer.class, Header[].class)
                .invoke(null, out, offsetDelta, 0L, key == null ? null : ByteBuffer.wrap(key), ByteBuffer.wrap(value), new Header[0]);
        } catch (ReflectiveOperationException failure) {
            throw new IOException(failure);
        }
    }

    private static Class<?> recordClass(String name) {
        return Kafka.firstClass("org.apache.kafka.common.record.internal." + name, "org.apache.kafka.common.record." + name);
    }
}
