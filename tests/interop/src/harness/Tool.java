package harness;

/** Kafka's command-line tools, by the classes that hold their main method in one release or another, the newest first. */
public enum Tool {
    ACLS("org.apache.kafka.tools.AclCommand", "kafka.admin.AclCommand"),
    CONFIGS("org.apache.kafka.tools.ConfigCommand", "kafka.admin.ConfigCommand"),
    CONSUMER_GROUPS("org.apache.kafka.tools.consumer.group.ConsumerGroupCommand", "kafka.admin.ConsumerGroupCommand"),
    DUMP_LOG("org.apache.kafka.tools.DumpLogSegments", "kafka.tools.DumpLogSegments"),
    METADATA_QUORUM("org.apache.kafka.tools.MetadataQuorumCommand", "kafka.admin.MetadataQuorumCommand"),
    METADATA_SHELL("org.apache.kafka.shell.MetadataShell"),
    REASSIGN_PARTITIONS("org.apache.kafka.tools.reassign.ReassignPartitionsCommand", "kafka.admin.ReassignPartitionsCommand"),
    STORAGE("kafka.tools.StorageTool"),
    TOPICS("org.apache.kafka.tools.TopicCommand", "kafka.admin.TopicCommand");

    private final String[] classes;

    Tool(String... classes) {
        this.classes = classes;
    }

    String newestMainClass() {
        return classes[0];
    }

    public String mainClass() {
        return Kafka.firstClass(classes).getName();
    }
}
