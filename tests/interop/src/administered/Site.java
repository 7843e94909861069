package administered;

import harness.Check;
import harness.Cluster;
import harness.Node;
import harness.Scope;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.metadata.BrokerRegistration;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import startup.Embedded;

/** One controller and some brokers inside this JVM. It has an authorizer, for which every client is a super user. */
public final class Site {
    public final Cluster cluster;
    public final Node controller;
    private final Scope scope;
    private final Map<Node, Embedded> running = new LinkedHashMap<>();
    private Admin admin;

    public Site(Scope scope, List<Integer> brokers) throws Exception {
        this.scope = scope;
        cluster = scope.cluster(Cluster.Quorum.STATIC)
            .set("authorizer.class.name", StandardAuthorizer.class.getName())
            .set("super.users", "User:ANONYMOUS")
            .set("auto.leader.rebalance.enable", false)
            .set("controller.quorum.append.linger.ms", 0)
            .set("replica.fetch.backoff.ms", 200);
        controller = cluster.controller(1);
        brokers.forEach(cluster::broker);
        cluster.format();
    }

    public Site start() throws Exception {
        running.put(controller, Embedded.start(scope, controller));
        start(cluster.brokers());
        return this;
    }

    public void start(List<Node> brokers) throws Exception {
        for (Node broker : brokers) {
            running.put(broker, Embedded.launch(scope, broker.config()));
        }
        for (Node broker : brokers) {
            Check.that(running.get(broker).startsOrExits(), "broker " + broker.id() + " exited: " + running.get(broker).fault());
        }
        admin = cluster.admin(Map.of("bootstrap.servers", address(), "retry.backoff.ms", 30));
        awaitAgreement();
    }

    /** After a crash, the controller has to notice by itself that the broker is gone. */
    public void stop(Node broker, boolean crashes) throws Exception {
        Embedded server = running.remove(broker);
        if (crashes) {
            server.disconnect();
        }
        server.stop();
        awaitAgreement();
        admin = cluster.admin(Map.of("bootstrap.servers", address(), "retry.backoff.ms", 30));
    }

    public void snapshot() {
        running.get(controller).snapshot();
    }

    /** Stops every node at once, without the elections of an orderly shutdown. */
    public void halt() throws Exception {
        List<Node> brokers = runningBrokers();
        brokers.forEach(broker -> running.get(broker).disconnect());
        running.remove(controller).stop();
        for (Node broker : brokers) {
            running.remove(broker).stop();
        }
    }

    public List<Node> runningBrokers() {
        return cluster.brokers().stream().filter(running::containsKey).toList();
    }

    public String address() {
        return runningBrokers().stream().map(node -> node.address(Node.PLAIN)).collect(Collectors.joining(","));
    }

    public Admin admin() {
        return admin;
    }

    public MetadataImage image() {
        return running.get(controller).image();
    }

    /** Waits until exactly the running brokers are active, and know all that the controller has written so far. */
    public void awaitAgreement() throws Exception {
        Check.eventually("the right brokers to be active", () -> cluster.brokers().stream().allMatch(node -> {
            BrokerRegistration broker = image().cluster().broker(node.id());
            return (broker != null && !broker.fenced()) == running.containsKey(node);
        }));
        long written = running.get(controller).endOffset();
        Check.eventually("every node to catch up", () -> running.values().stream().allMatch(it -> it.image().offset() >= written - 1));
    }

    /** Also waits until no partition is being moved, and returns the metadata. */
    public MetadataImage settle() throws Exception {
        awaitAgreement();
        Check.eventually("the moves to end", () -> image().topics().topicsByName().values().stream()
            .flatMap(topic -> topic.partitions().values().stream())
            .allMatch(partition -> partition.addingReplicas.length + partition.removingReplicas.length == 0));
        awaitAgreement();
        return image();
    }
}
