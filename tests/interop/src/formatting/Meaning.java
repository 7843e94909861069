package formatting;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;
import oracle.KafkaRecord;
import oracle.Segments;

/** What formatted directories tell a starting node, as Kafka's classes read it, wherever the layout puts it. */
final class Meaning {
    private static final String ZERO_CHECKPOINT = "__cluster_metadata-0/00000000000000000000-0000000000.checkpoint";

    private Meaning() { }

    /** Only a controller reads the bootstrap records, and only in its metadata directory. */
    static List<String> of(Path root, Path metadataDir, boolean isController) throws IOException {
        List<String> facts = new ArrayList<>();
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path file : paths.filter(path -> path.endsWith("meta.properties")).sorted().toList()) {
                facts.add(root.relativize(file) + " " + identity(file));
            }
        }
        if (isController) {
            List<KafkaRecord> records = new ArrayList<>(records(metadataDir.resolve("bootstrap.checkpoint")));
            records.addAll(records(metadataDir.resolve(ZERO_CHECKPOINT)));
            boolean hasVoters = records.stream().anyMatch(record -> record.kind().name().equals("KRAFT_VOTERS"));
            Stream<JsonNode> data = records.stream().filter(record -> !record.kind().control()).map(KafkaRecord::row);
            data.filter(row -> !row.at("/data/name").asText().equals("kraft.version")).forEach(row -> facts.add(row.toString()));
            records.stream().filter(record -> hasVoters && record.kind().name().startsWith("KRAFT_"))
                .forEach(record -> facts.add(Json.canonical(record.row()).toString()));
        }
        return facts;
    }

    private static String identity(Path file) throws IOException {
        Properties properties = new Properties();
        try (InputStream in = Files.newInputStream(file)) {
            properties.load(in);
        }
        return new TreeMap<>(properties).toString();
    }

    private static List<KafkaRecord> records(Path checkpoint) throws IOException {
        return Files.exists(checkpoint) ? Segments.readFile(checkpoint).stream().flatMap(batch -> batch.records().stream()).toList() : List.of();
    }
}
