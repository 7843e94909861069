package oracle;

import harness.Kafka;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.metadata.MetadataRecordType;
import org.apache.kafka.common.protocol.ApiMessage;

/** A record type of this release. The key is a metadata record's api key, or a control record's type. */
public record RecordKind(String name, boolean control, short key, Class<?> messageClass) {
    /** Asked of Kafka itself, so that a type which a new release adds is tested unbidden. */
    public static final List<RecordKind> ALL = discover();

    public static RecordKind named(String name) {
        return ALL.stream().filter(kind -> kind.name.equals(name)).findFirst().orElseThrow();
    }

    public static RecordKind of(boolean control, short key) {
        return ALL.stream().filter(kind -> kind.control == control && kind.key == key).findFirst().orElseThrow();
    }

    public ApiMessage newMessage() {
        return (ApiMessage) Reflect.create(messageClass);
    }

    Class<?> jsonConverter() {
        return Kafka.firstClass(messageClass.getName() + "JsonConverter");
    }

    private static List<RecordKind> discover() {
        List<RecordKind> kinds = new ArrayList<>();
        for (MetadataRecordType type : MetadataRecordType.values()) {
            kinds.add(new RecordKind(type.name(), false, type.id(), type.newMetadataRecord().getClass()));
        }
        Class<?> controlTypes = Kafka.firstClass(
            "org.apache.kafka.common.record.internal.ControlRecordType", "org.apache.kafka.common.record.ControlRecordType");
        for (Object type : controlTypes.getEnumConstants()) {
            String name = type.toString();
            // Transaction markers belong to data partitions.
            if (!List.of("ABORT", "COMMIT", "UNKNOWN").contains(name)) {
                kinds.add(new RecordKind(name, true, (Short) Reflect.field(type, "type").orElseThrow(),
                    Kafka.firstClass("org.apache.kafka.common.message." + controlMessage(name))));
            }
        }
        return List.copyOf(kinds);
    }

    private static String controlMessage(String type) {
        return switch (type) {
            case "LEADER_CHANGE" -> "LeaderChangeMessage";
            case "SNAPSHOT_HEADER" -> "SnapshotHeaderRecord";
            case "SNAPSHOT_FOOTER" -> "SnapshotFooterRecord";
            case "KRAFT_VERSION" -> "KRaftVersionRecord";
            case "KRAFT_VOTERS" -> "VotersRecord";
            default -> throw new IllegalStateException("Kafka " + Kafka.VERSION + " has a new control record, " + type);
        };
    }
}
