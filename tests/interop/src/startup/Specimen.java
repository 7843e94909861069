package startup;

import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Json;
import harness.Node;
import harness.Scope;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import oracle.Image;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.image.MetadataImage;

/**
 * A stopped cluster for cases to copy and spoil: controller 1, the sole static voter, and broker 11.
 *
 * <p>The log holds, in order: topic {@code early}, a second election, the older snapshot, topic {@code quiet}, the
 * newer snapshot, topics {@code late} and {@code last}, and changes to all of these but {@code quiet}.
 */
public record Specimen(String clusterId, Path controller, Path broker, long olderSnapshot, long newerSnapshot, MetadataImage image) {
    private static Specimen shared;

    /** Made once for all suites of a run. */
    public static Specimen get(Scope suite) throws Exception {
        if (shared == null) {
            shared = make(suite);
        }
        return shared;
    }

    /** Small indexes and frequent no-ops, so that a start is quick and its first write comes soon. */
    public static Cluster cluster(Scope scope, Cluster.Quorum quorum) throws Exception {
        return scope.cluster(quorum).set("metadata.max.idle.interval.ms", 100).set("log.cleaner.enable", false);
    }

    /** The state without controller registrations, which every start renews. */
    public static Set<String> state(MetadataImage image) {
        return new Image(image).rows().stream().filter(row -> !row.get("type").asText().equals("REGISTER_CONTROLLER_RECORD"))
            .map(row -> Json.canonical(row).toString()).collect(Collectors.toCollection(TreeSet::new));
    }

    public static Set<String> topics(MetadataImage image) {
        return new TreeSet<>(image.topics().topicsByName().keySet());
    }

    private static Specimen make(Scope suite) throws Exception {
        Cluster cluster = cluster(suite, Cluster.Quorum.STATIC).set("metadata.max.idle.interval.ms", 400);
        Node controller = cluster.controller(1);
        Node broker = cluster.broker(11);
        Node leaver = cluster.broker(12);
        cluster.format();
        Embedded kafka = Embedded.start(suite, controller);
        Embedded staying = Embedded.start(suite, broker);
        Embedded leaving = Embedded.start(suite, leaver);
        Admin admin = cluster.admin(Map.of("bootstrap.servers", broker.address(Node.PLAIN)));
        create(admin, kafka, "early", broker);
        kafka.stop();
        Embedded active = Embedded.start(suite, controller);
        long older = active.snapshot();
        create(admin, active, "quiet", leaver);
        leaving.stop();
        awaitFenced(active, leaver);
        long newer = active.snapshot();
        create(admin, active, "late", broker);
        create(admin, active, "last", broker);
        Check.eventually("the broker's partitions", () -> Dirs.list(broker.dir(), "last-0").size() == 1);
        admin.close(Duration.ZERO);
        staying.stop();
        awaitFenced(active, broker);
        MetadataImage image = active.image();
        Check.eventually("a no-op at the log's end", () -> active.image().offset() > image.offset() + 1);
        active.stop();
        return new Specimen(cluster.id(), controller.dir(), broker.dir(), older, newer, image);
    }

    private static void create(Admin admin, Embedded controller, String topic, Node broker) throws Exception {
        Check.eventually("broker " + broker.id(), () -> !controller.image().cluster().broker(broker.id()).fenced());
        admin.createTopics(List.of(new NewTopic(topic, Map.of(0, List.of(broker.id()))))).all().get();
        Check.eventually("topic " + topic, () -> topics(controller.image()).contains(topic));
    }

    private static void awaitFenced(Embedded controller, Node broker) throws Exception {
        Check.eventually("broker " + broker.id() + " to be fenced", () -> controller.image().cluster().broker(broker.id()).fenced());
    }
}
