package oracle;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Json;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.metadata.MetadataRecordSerde;
import org.apache.kafka.server.common.ApiMessageAndVersion;

/** A metadata or control record, turned into bytes and JSON by Kafka's own classes. */
public record KafkaRecord(RecordKind kind, short version, ApiMessage message) {
    private static final MetadataRecordSerde SERDE = new MetadataRecordSerde();

    public static KafkaRecord of(ApiMessageAndVersion record) {
        return new KafkaRecord(RecordKind.of(false, record.message().apiKey()), record.version(), record.message());
    }

    public static KafkaRecord fromJson(String type, int version, JsonNode data) {
        RecordKind kind = RecordKind.named(type);
        return new KafkaRecord(kind, (short) version, (ApiMessage) Reflect.call(kind.jsonConverter(), "read", data, (short) version));
    }

    /** Reads a message that has no frame. */
    public static KafkaRecord fromBody(RecordKind kind, short version, ByteBuffer body) {
        ApiMessage message = kind.newMessage();
        message.read(new ByteBufferAccessor(body), version);
        return new KafkaRecord(kind, version, message);
    }

    static KafkaRecord decode(ByteBuffer key, ByteBuffer value) {
        return key == null
            ? of(SERDE.read(new ByteBufferAccessor(value), value.remaining()))
            : fromBody(RecordKind.of(true, key.getShort(Short.BYTES)), value.getShort(0), value);
    }

    /** The type, version and data, as in kafka-dump-log's payload. */
    public JsonNode row() {
        JsonNode data = (JsonNode) Reflect.call(kind.jsonConverter(), "write", message, version);
        // Parsing the text gives numbers the node types that they have when read from kraftlog's output.
        return Json.parse(Json.object().put("type", kind.name()).put("version", version).set("data", data).toString());
    }

    byte[] key() {
        return kind.control() ? ByteBuffer.allocate(2 * Short.BYTES).putShort((short) 0).putShort(kind.key()).array() : null;
    }

    public byte[] value() {
        ObjectSerializationCache cache = new ObjectSerializationCache();
        ApiMessageAndVersion framed = new ApiMessageAndVersion(message, version);
        ByteBuffer value = ByteBuffer.allocate(kind.control() ? message.size(cache, version) : SERDE.recordSize(framed, cache));
        if (kind.control()) {
            message.write(new ByteBufferAccessor(value), cache, version);
        } else {
            SERDE.write(framed, cache, new ByteBufferAccessor(value));
        }
        return value.array();
    }
}
