package startup;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Node;
import harness.Scope;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A copy of a stopped cluster with messages: controller 1 and brokers 11 and 12. Each topic has one partition.
 *
 * <p>Broker 11 alone holds {@code solo}, with one message, and {@code archive}, with five that are 30 days old and kept
 * for ever. Both hold {@code shared}, but broker 12 has only 20 of its 30 messages.
 */
public final class DiskTrial {
    /** The code of a case. */
    public interface Body {
        void run(DiskTrial trial) throws Exception;
    }

    private static DiskTrial original;

    public final Scope scope;
    public final Cluster cluster;
    public final Node controller;
    public final Node first;
    public final Node second;
    private final List<String> predictedCodes = new ArrayList<>();
    private Admin admin;

    private DiskTrial(Scope scope, String clusterId) throws Exception {
        this.scope = scope;
        cluster = Specimen.cluster(scope, Cluster.Quorum.STATIC)
            .set("log.retention.check.interval.ms", 500).set("log.initial.task.delay.ms", 500).set("auto.leader.rebalance.enable", false);
        if (clusterId != null) {
            cluster.id(clusterId);
        }
        controller = cluster.controller(1);
        first = cluster.broker(11);
        second = cluster.broker(12);
    }

    public static void test(Scope suite, String title, Body body) throws Exception {
        suite.test(title, test -> {
            if (original == null) {
                original = make(suite);
            }
            DiskTrial trial = new DiskTrial(test, original.cluster.id());
            Dirs.copy(original.controller.dir(), trial.controller.dir());
            Dirs.copy(original.first.dir(), trial.first.dir());
            Dirs.copy(original.second.dir(), trial.second.dir());
            body.run(trial);
            Predictions.confirm(trial.predictedCodes);
        });
    }

    /** The partition's folder on broker 11. */
    public Path folder(String topic) {
        return first.dir().resolve(topic + "-0");
    }

    /** What {@code check} says of all three nodes. */
    public JsonNode check() throws Exception {
        return scope.kraftlog("check", controller.config(), first.config(), second.config(), "-o", "json").run().json();
    }

    /** The gravest finding with this code, which must predict {@code atStart}. */
    public JsonNode predicted(String code, String atStart) throws Exception {
        JsonNode findings = check().get("findings");
        for (JsonNode finding : findings) {
            if (finding.get("code").asText().equals(code)) {
                Check.equal(atStart, finding.get("atStart").textValue(), "the prediction in " + finding);
                predictedCodes.add(code);
                return finding;
            }
        }
        throw new AssertionError("no finding has the code " + code + ": " + findings);
    }

    /** Runs the command in the finding's hint that contains {@code word}, after which no error may be left. */
    public void follow(JsonNode finding, String word, String more) throws Exception {
        String[] parts = finding.get("hint").asText().split("`");
        for (int i = 1; i < parts.length; i += 2) {
            if (parts[i].contains(word)) {
                String script = "kraftlog() { \"$0\" \"$@\"; }; " + parts[i] + " " + more;
                scope.command("bash", "-c", script, Scope.BINARY).in(scope.dir()).ok();
                JsonNode report = check();
                Check.equal(0, report.get("errors").asInt(), "the errors in " + report);
                return;
            }
        }
        throw new AssertionError("no command has " + word + ": " + finding);
    }

    /** Starts the controller, and then these brokers in order. */
    public void start(Node... brokers) throws Exception {
        Embedded.start(scope, controller);
        for (Node broker : brokers) {
            Embedded.start(scope, broker);
        }
    }

    /** Fails unless broker 11 exits, at once or soon after its start. */
    public void firstBrokerExits() throws Exception {
        Embedded.start(scope, controller);
        Embedded kafka = Embedded.launch(scope, first.config());
        Check.eventually("the broker to exit", kafka::hasExited);
    }

    /** Waits until the partition's leader serves just this many offsets. */
    public void serves(String topic, long count) throws Exception {
        Check.eventually(topic + " to have " + count + " messages", () -> {
            try {
                return offset(topic, OffsetSpec.latest()) - offset(topic, OffsetSpec.earliest()) == count;
            } catch (ExecutionException notYetLed) {
                return false;
            }
        });
    }

    /** Sends each message in a batch of its own, from a new idempotent producer, and waits until it is acknowledged. */
    public void send(String topic, int count, Duration age) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", first.address(Node.PLAIN));
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (int i = 0; i < count; i++) {
                producer.send(new ProducerRecord<>(topic, 0, System.currentTimeMillis() - age.toMillis(), null, "message " + i)).get();
            }
        }
    }

    public Admin admin() {
        if (admin == null) {
            admin = cluster.admin(Map.of("bootstrap.servers", first.address(Node.PLAIN)));
        }
        return admin;
    }

    private long offset(String topic, OffsetSpec which) throws Exception {
        TopicPartition partition = new TopicPartition(topic, 0);
        return admin().listOffsets(Map.of(partition, which)).partitionResult(partition).get().offset();
    }

    private static DiskTrial make(Scope suite) throws Exception {
        DiskTrial made = new DiskTrial(suite, null);
        made.cluster.format();
        Embedded controller = Embedded.start(suite, made.controller);
        Embedded first = Embedded.start(suite, made.first);
        // With only one broker running, the first producer gets id 0.
        made.admin().createTopics(List.of(new NewTopic("solo", Map.of(0, List.of(11))))).all().get();
        made.serves("solo", 0);
        made.send("solo", 1, Duration.ZERO);
        Embedded second = Embedded.start(suite, made.second);
        made.admin().createTopics(List.of(
            new NewTopic("archive", Map.of(0, List.of(11))).configs(Map.of("retention.ms", "-1")),
            new NewTopic("shared", Map.of(0, List.of(11, 12))))).all().get();
        made.serves("shared", 0);
        made.send("archive", 5, Duration.ofDays(30));
        made.send("shared", 20, Duration.ZERO);
        second.stop();
        made.send("shared", 10, Duration.ZERO);
        made.admin().close(Duration.ZERO);
        first.stop();
        controller.stop();
        return made;
    }
}
