package startup;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Json;
import harness.Node;
import harness.Result;
import harness.Scope;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import oracle.Batch;
import oracle.KafkaRecord;
import oracle.Segments;

/** A copy of the specimen. A case spoils it, and then holds what {@code check} predicts against what Kafka does. */
public final class Trial {
    /** The code of a case. */
    public interface Body {
        void run(Trial trial) throws Exception;
    }

    private static final Duration STALL = Duration.ofSeconds(8);

    public final Scope scope;
    public final Specimen specimen;
    public final Cluster cluster;
    public final Node controller;
    /** The controller's log before the case touched it. */
    public final List<Batch> log;
    private final Set<String> predictedCodes = new TreeSet<>();
    private Path config;

    private Trial(Scope scope, Specimen specimen) throws Exception {
        this.scope = scope;
        this.specimen = specimen;
        cluster = Specimen.cluster(scope, Cluster.Quorum.STATIC).id(specimen.clusterId());
        controller = cluster.controller(1);
        Dirs.copy(specimen.controller(), controller.dir());
        log = Segments.read(controller.metadataDir());
    }

    public static void test(Scope suite, String title, Body body) throws Exception {
        Specimen specimen = Specimen.get(suite);
        suite.test(title, test -> {
            Trial trial = new Trial(test, specimen);
            body.run(trial);
            Predictions.confirm(trial.predictedCodes);
        });
    }

    /** Adds a copy of broker 11. */
    public Node broker() throws IOException {
        Node broker = cluster.broker(11);
        Dirs.copy(specimen.broker(), broker.dir());
        return broker;
    }

    /** Adds broker 11 with the controller's log as a case's edit leaves it. The controller keeps its own. */
    public Node brokerAfter(Body edit) throws Exception {
        Node broker = broker();
        byte[] sound = Files.readAllBytes(segment(0));
        edit.run(this);
        Dirs.delete(broker.metadataDir());
        Dirs.copy(controller.metadataDir(), broker.metadataDir());
        Files.write(segment(0), sound);
        return broker;
    }

    public Path file(String name) {
        return controller.metadataDir().resolve(name);
    }

    public Path segment(long baseOffset) {
        return file("%020d.log".formatted(baseOffset));
    }

    public Path snapshot(long endOffset) throws IOException {
        return Dirs.list(controller.metadataDir(), ".checkpoint").stream()
            .filter(path -> path.getFileName().toString().startsWith("%020d".formatted(endOffset))).findFirst().orElseThrow();
    }

    public Path newestSnapshot() throws IOException {
        return snapshot(specimen.newerSnapshot());
    }

    /** The base offset of the batch that creates the topic. */
    public long offsetOf(String topic) {
        return log.stream().filter(batch -> batch.records().get(0).row().at("/data/name").asText().equals(topic)).findFirst().orElseThrow().baseOffset();
    }

    /** The base offset of the batch after the one that starts here. */
    public long after(long baseOffset) {
        return log.stream().filter(batch -> batch.baseOffset() > baseOffset).findFirst().orElseThrow().baseOffset();
    }

    public Batch lastBatch() {
        return log.get(log.size() - 1);
    }

    /** Changes the bytes of the batch that starts here. */
    public void spoil(long baseOffset, Consumer<ByteBuffer> change) throws IOException {
        Batches.edit(segmentOf(baseOffset), batches -> batches.stream().filter(batch -> batch.getLong(Batches.OFFSET) == baseOffset).toList().forEach(change));
    }

    /** Begins a new segment at the batch that starts here, as Kafka would have on a roll. */
    public void roll(long baseOffset) throws IOException {
        Path old = segmentOf(baseOffset);
        List<ByteBuffer> batches = Batches.read(old);
        for (Path segment : List.of(old, segment(baseOffset))) {
            Batches.write(segment, batches.stream().filter(batch -> batch.getLong(Batches.OFFSET) < baseOffset == segment.equals(old)).toList());
            for (String suffix : List.of(".index", ".timeindex")) {
                Files.write(Path.of(segment.toString().replaceFirst("\\.log$", suffix)), new byte[0]);
            }
        }
    }

    /** Deletes the segment that holds just these offsets. */
    public void drop(long from, long to) throws IOException {
        roll(to);
        if (from > 0) {
            roll(from);
        }
        Files.delete(segment(from));
    }

    /** Ends the log before this offset. */
    public void cut(long offset) throws IOException {
        Batches.edit(segmentOf(offset), batches -> batches.removeIf(batch -> batch.getLong(Batches.OFFSET) >= offset));
    }

    /** Appends each record as a batch of its own. */
    public void append(KafkaRecord... records) throws IOException {
        List<ByteBuffer> batches = Batches.read(segment(0));
        long offset = lastBatch().lastOffset();
        for (KafkaRecord record : records) {
            batches.add(encode(new Batch(++offset, lastBatch().epoch(), lastBatch().timestamp(), List.of(record))));
        }
        Batches.write(segment(0), batches);
    }

    /** A record of version 0, from JSON in single quotes. */
    public static KafkaRecord record(String type, String json, Object... values) {
        return KafkaRecord.fromJson(type, 0, Json.parse(json.formatted(values).replace('\'', '"')));
    }

    /** Appends a no-op, and changes its bytes under a checksum that fits. */
    public void appendSpoilt(Consumer<ByteBuffer> change) throws IOException {
        append(record("NO_OP_RECORD", "{}"));
        spoil(lastBatch().lastOffset() + 1, change.andThen(Batches::seal));
    }

    /** Writes the newest snapshot again, sound but without some records. */
    public void thinSnapshot(Predicate<JsonNode> isDropped) throws IOException {
        List<ByteBuffer> batches = new ArrayList<>();
        long offset = 0;
        for (Batch batch : Segments.readFile(newestSnapshot())) {
            List<KafkaRecord> kept = batch.records().stream().filter(record -> !isDropped.test(record.row())).toList();
            batches.add(encode(new Batch(offset, batch.epoch(), batch.timestamp(), kept)));
            offset += kept.size();
        }
        Batches.write(newestSnapshot(), batches);
    }

    public static void rewrite(Path file, UnaryOperator<String> change) throws IOException {
        Files.writeString(file, change.apply(Files.readString(file)));
    }

    /** The controller's properties file, written once so that a case can edit its bytes. */
    public Path config() throws IOException {
        config = config == null ? controller.config() : config;
        return config;
    }

    /** The output of {@code check}. */
    public JsonNode check(Object... arguments) throws Exception {
        Result result = scope.kraftlog("check", arguments, "-o", "json").run();
        return result.expectExit(result.json().get("errors").asInt() > 0 ? 1 : 0).json();
    }

    /** The finding with this code, which must predict {@code atStart}. */
    public JsonNode predicted(String code, String atStart, Object... arguments) throws Exception {
        JsonNode report = check(arguments);
        for (JsonNode finding : report.get("findings")) {
            if (finding.get("code").asText().equals(code)) {
                Check.equal(atStart, finding.get("atStart").textValue(), "the prediction in " + finding);
                predictedCodes.add(code);
                return finding;
            }
        }
        throw new AssertionError("no finding has the code " + code + ": " + report.get("findings"));
    }

    /** The controller is predicted to refuse, and does. */
    public void refuses(String code) throws Exception {
        Embedded kafka = launchAfter(code, "refuses");
        Check.that(!kafka.leadsOrExits(), "Kafka started");
    }

    /** The broker is predicted to refuse, and does though its controller is there. */
    public void brokerRefuses(Node broker, String code) throws Exception {
        predicted(code, "refuses", broker.config());
        Embedded.start(scope, controller);
        Check.that(!Embedded.launch(scope, broker.config()).startsOrExits(), "the broker started");
    }

    /** The controller is predicted to start with all its state, and does. */
    public Embedded starts(String code) throws Exception {
        Embedded kafka = leading(launchAfter(code, "starts"));
        Check.equal(Specimen.state(specimen.image()), Specimen.state(kafka.image()), "the state");
        return kafka;
    }

    /** The controller is predicted to lose records, and starts without just these topics. Returns the prediction's words. */
    public String loses(String code, String... topics) throws Exception {
        String words = predicted(code, "loses", config()).get("consequence").asText();
        Embedded kafka = leading(launchAfter(code, "loses"));
        Set<String> lost = Specimen.topics(specimen.image());
        lost.removeAll(Specimen.topics(kafka.image()));
        Check.equal(Set.of(topics), lost, "the topics that Kafka lost");
        kafka.stop();
        return words;
    }

    /** The prediction is open, and this is one of the outcomes that it allows for. */
    public void unsure(String code, String outcome) throws Exception {
        predicted(code, "unsure", config());
        Check.equal(outcome, observe(), "Kafka's start");
    }

    /** Where the stopped controller began to write after the case started it. */
    public long resumedAt() throws IOException {
        return Segments.read(controller.metadataDir()).stream().filter(batch -> batch.epoch() > lastBatch().epoch()).findFirst().orElseThrow().baseOffset();
    }

    /** Starts the controller, and says in the words of {@code atStart} how that went. */
    public String observe() throws Exception {
        Embedded kafka = Embedded.launch(scope, config());
        long deadline = System.nanoTime() + STALL.toNanos();
        Check.eventually("Kafka to lead, exit or stall", () -> kafka.hasExited() || kafka.isWriting() || System.nanoTime() - deadline > 0);
        if (kafka.hasExited() || !kafka.isWriting()) {
            return kafka.hasExited() ? "refuses" : "stalls";
        }
        return Specimen.state(specimen.image()).equals(Specimen.state(kafka.image())) ? "starts" : "loses";
    }

    private Embedded launchAfter(String code, String atStart) throws Exception {
        try {
            predicted(code, atStart, config());
        } catch (AssertionError wrong) {
            throw new AssertionError("Kafka " + observe() + "; " + wrong.getMessage());
        }
        Check.equal(atStart, check(config()).at("/nodes/0/atStart").textValue(), "the verdict on the node");
        return Embedded.launch(scope, config());
    }

    private static Embedded leading(Embedded kafka) throws Exception {
        Check.that(kafka.leadsOrExits(), "Kafka exited: " + kafka.fault());
        return kafka;
    }

    private Path segmentOf(long offset) throws IOException {
        return Dirs.list(controller.metadataDir(), ".log").stream().filter(path -> path.compareTo(segment(offset)) <= 0).reduce((a, b) -> b).orElseThrow();
    }

    private ByteBuffer encode(Batch batch) throws IOException {
        return Batches.read(Segments.write(Files.createTempDirectory(scope.dir(), "batch"), List.of(batch))).get(0);
    }
}
