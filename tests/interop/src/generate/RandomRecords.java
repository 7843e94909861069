package generate;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import oracle.KafkaRecord;
import oracle.RecordKind;
import oracle.Reflect;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Field;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.protocol.types.Type;

/** Records of any type, filled by walking Kafka's own schema for it, so that no field is missed. */
public final class RandomRecords {
    /** Far above the tags in use, so that no release knows them. They take one to five bytes. */
    private static final List<Integer> UNKNOWN_TAGS = List.of(64, 127, 128, 16_384, Integer.MAX_VALUE - 1);
    /** Around the points where a length takes one more byte, and the longest string that Kafka allows. */
    private static final List<Integer> LONG_LENGTHS = List.of(126, 127, 128, 16_382, 16_383, 32_767);

    private enum Fill {
        /** No null, no empty list, every tag. */
        FULL,
        /** Null, empty or absent wherever that is allowed. */
        BARE,
        MIXED,
        /** Mixed, with long strings and lists. */
        LARGE
    }

    private final Dice dice;
    private Fill fill = Fill.MIXED;

    public RandomRecords(long seed) {
        dice = new Dice(seed);
    }

    /** One record with everything, one with nothing, then this many mixed ones and this many large ones. */
    public List<KafkaRecord> samples(RecordKind kind, short version, int mixed, int large) {
        List<KafkaRecord> records = new ArrayList<>(List.of(record(kind, version, Fill.FULL), record(kind, version, Fill.BARE)));
        records.addAll(dice.repeat(mixed, () -> record(kind, version, Fill.MIXED)));
        records.addAll(dice.repeat(large, () -> record(kind, version, Fill.LARGE)));
        return records;
    }

    /** Encodings of any generated message class: one with everything, one with nothing, then this many mixed ones. */
    public List<byte[]> bodies(Class<?> messageClass, short version, int mixed) {
        List<Fill> fills = new ArrayList<>(List.of(Fill.FULL, Fill.BARE));
        fills.addAll(dice.repeat(mixed, () -> Fill.MIXED));
        return fills.stream().map(how -> encode(message(messageClass, version, how))).toList();
    }

    private KafkaRecord record(RecordKind kind, short version, Fill how) {
        Struct struct = message(kind.messageClass(), version, how);
        if (kind.control()) {
            struct.set("version", version);
        }
        return KafkaRecord.fromBody(kind, version, ByteBuffer.wrap(encode(struct)));
    }

    private Struct message(Class<?> messageClass, short version, Fill how) {
        fill = how;
        return struct(((Schema[]) Reflect.field(messageClass, "SCHEMAS").orElseThrow())[version]);
    }

    private static byte[] encode(Struct struct) {
        ByteBuffer body = ByteBuffer.allocate(struct.sizeOf());
        struct.writeTo(body);
        return body.array();
    }

    private Struct struct(Schema schema) {
        Struct struct = new Struct(schema);
        for (BoundField field : schema.fields()) {
            struct.set(field, value(field.def.type));
        }
        return struct;
    }

    private Object value(Type type) {
        if (type instanceof TaggedFields tagged) {
            return tags(tagged);
        }
        if (type.isNullable() && leavesOut()) {
            return null;
        }
        if (type instanceof Schema schema) {
            return struct(schema);
        }
        if (type.isArray()) {
            Type element = type.arrayElementType().orElseThrow();
            boolean numerous = fill == Fill.LARGE && (element == Type.INT32 || element == Type.UUID);
            return dice.repeat(numerous ? 126 + dice.below(3) : length(3), () -> value(element)).toArray();
        }
        return switch (type.toString().replaceFirst("^(COMPACT_)?(NULLABLE_)?", "")) {
            case "BOOLEAN" -> dice.oneIn(2);
            case "INT8" -> (byte) integer(Byte.SIZE);
            case "INT16" -> (short) integer(Short.SIZE);
            case "UINT16" -> Short.toUnsignedInt((short) integer(Short.SIZE));
            case "INT32" -> (int) integer(Integer.SIZE);
            case "INT64" -> integer(Long.SIZE);
            case "FLOAT64" -> dice.real();
            case "UUID" -> fill != Fill.FULL && dice.oneIn(4) ? new Uuid(-dice.below(2), dice.below(4) - 1) : dice.uuid();
            case "STRING" -> fill == Fill.LARGE ? "x".repeat(dice.pick(LONG_LENGTHS)) : dice.text(length(8));
            case "BYTES" -> ByteBuffer.wrap(dice.bytes(fill == Fill.LARGE ? dice.pick(LONG_LENGTHS) : length(8)));
            default -> throw new IllegalStateException("no random values for Kafka's type " + type);
        };
    }

    private Map<Integer, Object> tags(TaggedFields tagged) {
        Map<Integer, Object> values = new TreeMap<>();
        new TreeMap<Object, Object>((Map<?, ?>) Reflect.field(tagged, "fields").orElseThrow()).forEach((tag, field) -> {
            if (!leavesOut()) {
                Type type = ((Field) field).type;
                Object value = value(type);
                // Kafka's schemas write a null struct in a tag in a way that its generated classes cannot read.
                if (value != null || !(type instanceof Schema)) {
                    values.put((Integer) tag, value);
                }
            }
        });
        if (fill == Fill.FULL || fill != Fill.BARE && dice.oneIn(4)) {
            dice.some(1, UNKNOWN_TAGS).forEach(tag -> values.put(tag, new RawTaggedField(tag, dice.bytes(dice.below(4)))));
        }
        return values;
    }

    /** A full record's numbers are no defaults, or Kafka would drop their tags. */
    private long integer(int bits) {
        return fill == Fill.FULL ? 3 + dice.below(100) : dice.integer(bits);
    }

    private int length(int most) {
        return leavesOut() ? 0 : 1 + dice.below(most);
    }

    private boolean leavesOut() {
        return fill == Fill.BARE || fill != Fill.FULL && dice.oneIn(4);
    }
}
