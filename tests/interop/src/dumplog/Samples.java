package dumplog;

import generate.RandomRecords;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import oracle.KafkaRecord;
import oracle.Reflect;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.metadata.PartitionRecord;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.apache.kafka.coordinator.group.generated.GroupMetadataKey;
import org.apache.kafka.coordinator.group.generated.GroupMetadataValue;
import org.apache.kafka.server.common.ApiMessageAndVersion;

/** One segment from the newest release's batch builder, with what no current broker would write. */
public final class Samples {
    public static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");
    /** Those that magic 0 and 1 allow. */
    public static final List<String> LEGACY_CODECS = List.of("none", "gzip", "snappy", "lz4");
    public static final Class<?> GROUP_RECORDS = org.apache.kafka.coordinator.group.generated.CoordinatorRecordType.class;
    public static final Class<?> TRANSACTION_RECORDS = org.apache.kafka.coordinator.transaction.generated.CoordinatorRecordType.class;
    public static final Class<?> SHARE_RECORDS = org.apache.kafka.coordinator.share.generated.CoordinatorRecordType.class;

    private static final long TIME = 1_700_000_000_000L;
    private static final long FIRST_OFFSET = 100;
    private static final int NONE = -1;
    private static final byte MAGIC = 2;

    private final ByteArrayOutputStream segment = new ByteArrayOutputStream();
    private final Random random;
    private final RandomRecords records;
    private long offset = FIRST_OFFSET;

    public Samples(long seed) {
        random = new Random(seed);
        records = new RandomRecords(seed);
    }

    /** Writes the segment into the folder, and returns its path. */
    public Path write(Path folder) throws IOException {
        return Files.write(Files.createDirectories(folder).resolve("%020d.log".formatted(FIRST_OFFSET)), segment.toByteArray());
    }

    /** Null, empty, binary and non-ASCII keys and values under both kinds of timestamp, and a gap left by compaction. */
    public Samples messages(int magic, String codec) {
        for (TimestampType type : magic == 0 ? List.of(TimestampType.CREATE_TIME) : List.of(TimestampType.CREATE_TIME, TimestampType.LOG_APPEND_TIME)) {
            MemoryRecordsBuilder batch = MemoryRecords.builder(ByteBuffer.allocate(0), (byte) magic, Compression.of(codec).build(), type, offset, TIME + 99);
            Header[] headers = magic < MAGIC ? new Header[0] : new Header[] {
                new RecordHeader("trace", text("1")), new RecordHeader("", null), new RecordHeader("ключ,", noise(3))};
            batch.appendWithOffset(offset++, TIME + 5, text("k"), text("grüße 😀\t\u001b[0m"), headers);
            batch.appendWithOffset(offset++, TIME, null, noise(24));
            offset += type.id;
            batch.appendWithOffset(offset++, TIME + 7, text(""), null);
            batch.appendWithOffset(offset++, NONE, (byte[]) null, null);
            add(batch.build());
        }
        return this;
    }

    /** A batch that spans several of the codec's blocks, some of which cannot be compressed. */
    public Samples large(int magic, String codec) {
        add(MemoryRecords.withRecords((byte) magic, offset, Compression.of(codec).build(), new SimpleRecord(TIME, text("orders ".repeat(30_000))),
            new SimpleRecord(TIME, noise(300_000)), new SimpleRecord(TIME, text("last"))));
        offset += 3;
        return this;
    }

    /** Sequence numbers that wrap, both markers, a delete horizon and a batch that compaction emptied. */
    public Samples transactions() {
        for (ControlRecordType outcome : List.of(ControlRecordType.COMMIT, ControlRecordType.ABORT)) {
            add(MemoryRecords.withTransactionalRecords(offset, Compression.NONE, 7, (short) 2, Integer.MAX_VALUE, 4,
                new SimpleRecord(TIME, text("a")), new SimpleRecord(TIME, text("b"))));
            add(MemoryRecords.withEndTransactionMarker(offset + 2, TIME, 4, 7, (short) 2, new EndTransactionMarker(outcome, 3)));
            offset += 3;
        }
        MemoryRecordsBuilder cleaned = new MemoryRecordsBuilder(new ByteBufferOutputStream(0), MAGIC, Compression.NONE, TimestampType.CREATE_TIME,
            offset++, NONE, NONE, (short) NONE, NONE, false, false, 4, Integer.MAX_VALUE, TIME + 86_400_000);
        cleaned.append(TIME, text("deleted"), null);
        add(cleaned.build());
        ByteBuffer empty = ByteBuffer.allocate(61);
        DefaultRecordBatch.writeEmptyHeader(
            empty, MAGIC, 7, (short) 2, 1, offset, offset + 1, 4, TimestampType.CREATE_TIME, TIME, false, false);
        offset += 2;
        segment.writeBytes(empty.array());
        return this;
    }

    /** Random keys and values of every version of a coordinator's record type, and a tombstone. */
    public Samples coordinatorRecords(Object type, int mixed) {
        short id = (Short) Reflect.call(type, "id");
        ApiMessage value = (ApiMessage) Reflect.call(type, "newRecordValue");
        List<byte[]> keys = records.bodies(Reflect.call(type, "newRecordKey").getClass(), (short) 0, mixed);
        for (short version = value.lowestSupportedVersion(); version <= value.highestSupportedVersion(); version++) {
            List<byte[]> values = records.bodies(value.getClass(), version, mixed);
            List<SimpleRecord> batch = new ArrayList<>();
            for (int index = 0; index < values.size(); index++) {
                batch.add(new SimpleRecord(TIME, prefixed(id, keys.get(index)), prefixed(version, values.get(index))));
            }
            add(batch);
        }
        return add(List.of(new SimpleRecord(TIME, prefixed(id, keys.get(0)), null)));
    }

    /** Classic groups whose members hold random subscriptions and assignments of every version. */
    public Samples consumers(int mixed) {
        for (short version = 0; version <= ConsumerProtocolSubscription.HIGHEST_SUPPORTED_VERSION; version++) {
            List<byte[]> subscriptions = records.bodies(ConsumerProtocolSubscription.class, version, mixed);
            List<byte[]> assignments = records.bodies(ConsumerProtocolAssignment.class, version, mixed);
            GroupMetadataValue group = new GroupMetadataValue().setProtocolType("consumer");
            for (int index = 0; index < subscriptions.size(); index++) {
                group.members().add(new GroupMetadataValue.MemberMetadata()
                    .setSubscription(prefixed(version, subscriptions.get(index))).setAssignment(prefixed(version, assignments.get(index))));
            }
            group.members().add(new GroupMetadataValue.MemberMetadata().setSubscription(noise(5)));
            add(List.of(new SimpleRecord(TIME, MessageUtil.toCoordinatorTypePrefixedBytes(new GroupMetadataKey().setGroup("g")),
                MessageUtil.toVersionPrefixedBytes(version, group))));
        }
        return this;
    }

    /** One batch of records without keys. A value may be null. */
    public Samples values(List<byte[]> values) {
        return add(values.stream().map(value -> new SimpleRecord(TIME, value)).toList());
    }

    /** Metadata records with the longest list and the most tags that Kafka reads, and with one more of each. */
    public Samples atLimits() {
        for (int excess : List.of(0, 1)) {
            PartitionRecord listed = new PartitionRecord().setReplicas(Collections.nCopies(1_000_000 + excess, 1));
            PartitionRecord tagged = new PartitionRecord();
            IntStream.range(0, 10_000 + excess).forEach(tag -> tagged.unknownTaggedFields().add(new RawTaggedField(100 + tag, new byte[0])));
            add(Stream.of(listed, tagged).map(record -> new SimpleRecord(TIME, KafkaRecord.of(new ApiMessageAndVersion(record, (short) 0)).value())).toList());
        }
        return this;
    }

    /** The records of a segment, each this many times with a byte of its key or value changed or its end cut off. */
    public Samples mangledRecords(Path source, int times) throws IOException {
        for (var batch : MemoryRecords.readableRecords(ByteBuffer.wrap(Files.readAllBytes(source))).batches()) {
            List<SimpleRecord> mangled = new ArrayList<>();
            for (var record : batch) {
                for (int count = 0; count < times && record.hasValue() && !batch.isControlBatch(); count++) {
                    boolean inKey = record.hasKey() && random.nextInt(5) == 0;
                    mangled.add(new SimpleRecord(TIME, inKey ? mangle(record.key()) : record.key(), inKey ? record.value() : mangle(record.value())));
                }
            }
            add(mangled);
        }
        return this;
    }

    private ByteBuffer mangle(ByteBuffer sound) {
        byte[] bytes = new byte[sound.remaining()];
        sound.get(bytes);
        return ByteBuffer.wrap(Damage.anywhere(bytes, random));
    }

    private Samples add(List<SimpleRecord> batch) {
        add(MemoryRecords.withRecords(offset, Compression.NONE, batch.toArray(SimpleRecord[]::new)));
        offset += batch.size();
        return this;
    }

    private void add(MemoryRecords batch) {
        ByteBuffer bytes = batch.buffer();
        segment.write(bytes.array(), bytes.arrayOffset(), bytes.remaining());
    }

    private byte[] noise(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private static byte[] prefixed(short number, byte[] body) {
        return ByteBuffer.allocate(Short.BYTES + body.length).putShort(number).put(body).array();
    }

    private static byte[] text(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
