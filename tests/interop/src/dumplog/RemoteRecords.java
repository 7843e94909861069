package dumplog;

import generate.RandomRecords;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.server.log.remote.metadata.storage.RemoteLogSegmentMetadataSnapshot;
import org.apache.kafka.server.log.remote.metadata.storage.generated.MetadataRecordType;
import org.apache.kafka.server.log.remote.metadata.storage.serialization.RemoteLogMetadataSerde;
import org.apache.kafka.server.log.remote.storage.RemoteLogSegmentId;
import org.apache.kafka.server.log.remote.storage.RemoteLogSegmentMetadata;
import org.apache.kafka.server.log.remote.storage.RemoteLogSegmentMetadata.CustomMetadata;
import org.apache.kafka.server.log.remote.storage.RemoteLogSegmentMetadataUpdate;
import org.apache.kafka.server.log.remote.storage.RemoteLogSegmentState;
import org.apache.kafka.server.log.remote.storage.RemotePartitionDeleteMetadata;
import org.apache.kafka.server.log.remote.storage.RemotePartitionDeleteState;

/** Values for {@code __remote_log_metadata}. */
public final class RemoteRecords {
    private static final List<String> TOPICS = List.of("orders", "audit.log-2", "grüße \"😀\"");
    private static final byte FRAME_VERSION = 1;

    private final Random random;
    private final RandomRecords records;

    public RemoteRecords(long seed) {
        random = new Random(seed);
        records = new RandomRecords(seed);
    }

    /** This many of each type, in every state by turns, from the serializer that a broker uses. */
    public List<byte[]> sound(int count) {
        RemoteLogMetadataSerde serde = new RemoteLogMetadataSerde();
        List<byte[]> values = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            TopicIdPartition partition = new TopicIdPartition(id(), random.nextInt(100), inTurn(TOPICS, index));
            RemoteLogSegmentId segmentId = new RemoteLogSegmentId(partition, id());
            RemoteLogSegmentState state = inTurn(List.of(RemoteLogSegmentState.values()), index);
            RemotePartitionDeleteState deletion = inTurn(List.of(RemotePartitionDeleteState.values()), index);
            long start = random.nextLong(1L << 40);
            RemoteLogSegmentMetadata segment = new RemoteLogSegmentMetadata(segmentId, start, start + random.nextInt(3), random.nextLong(),
                random.nextInt(), random.nextLong(), random.nextInt(), custom(), state, epochs(), random.nextBoolean());
            values.add(serde.serialize(segment));
            values.add(serde.serialize(new RemoteLogSegmentMetadataUpdate(segmentId, random.nextLong(), custom(), state, random.nextInt())));
            values.add(serde.serialize(new RemotePartitionDeleteMetadata(partition, deletion, random.nextLong(), random.nextInt())));
            values.add(serde.serialize(RemoteLogSegmentMetadataSnapshot.create(segment)));
        }
        return values;
    }

    /** Any values that the schemas allow, though Kafka's classes refuse most, and a record without a value. */
    public List<byte[]> unchecked(int mixed) {
        List<byte[]> values = new ArrayList<>();
        for (MetadataRecordType type : MetadataRecordType.values()) {
            for (short version = type.lowestSupportedVersion(); version <= type.highestSupportedVersion(); version++) {
                byte[] envelope = {FRAME_VERSION, (byte) type.id(), (byte) version};
                for (byte[] body : records.bodies(type.newMetadataRecord().getClass(), version, mixed)) {
                    values.add(ByteBuffer.allocate(envelope.length + body.length).put(envelope).put(body).array());
                }
            }
        }
        values.add(null);
        return values;
    }

    private Map<Integer, Long> epochs() {
        Map<Integer, Long> starts = new TreeMap<>();
        random.ints(1 + random.nextInt(3), 0, 50).boxed().toList().forEach(epoch -> starts.put(epoch, random.nextLong(1000)));
        return starts;
    }

    private Optional<CustomMetadata> custom() {
        return random.nextBoolean() ? Optional.empty() : Optional.of(new CustomMetadata(new byte[random.nextInt(4)]));
    }

    private Uuid id() {
        return new Uuid(random.nextLong(), random.nextLong());
    }

    private static <T> T inTurn(List<T> choices, int index) {
        return choices.get(index % choices.size());
    }
}
