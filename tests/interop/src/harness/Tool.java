package harness;

/** Kafka's command-line tools, by the classes that hold their main method in one release or another, the newest first. */
public enum Tool {
    CONSUMER_GROUPS("org.apache.kafka.tools.consumer.group.ConsumerGroupCommand", "kafka.admin.ConsumerGroupCommand"),
    DUMP_LOG("org.apache.kafka.tools.DumpLogSegments", "kafka.tools.DumpLogSegments"),
    METADATA_QUORUM("org.apache.kafka.tools.MetadataQuorumCommand", "kafka.admin.MetadataQuorumCommand"),
    METADATA_SHELL("org.apache.kafka.shell.MetadataShell"),
    STORAGE("kafka.tools.StorageTool");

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
