package disaster;

import com.fasterxml.jackson.databind.JsonNode;
import generate.Dice;
import harness.Check;
import harness.Cluster;
import harness.Kafka;
import harness.Node;
import harness.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import rescue.Runbook;

/** Follows docs/recovery.md, and does nothing that it does not say. Each recovery returns the plan that it was shown first. */
final class Operator {
    private static final String VOTERS = "controller.quorum.voters";

    private final Site site;
    private final Scenario scenario;
    private final Cluster cluster;
    private final Runbook runbook;
    private final Path copies;
    private final Path backup;
    /** The controller that leads first after a lost quorum. */
    private final Node leader;
    private final List<Node> unreachable = new ArrayList<>();

    Operator(Site site, Scenario scenario) throws Exception {
        this.site = site;
        this.scenario = scenario;
        cluster = site.cluster;
        leader = cluster.controllers().get(0);
        copies = site.scope.dir().resolve("copies");
        backup = site.scope.dir().resolve("backup");
        runbook = new Runbook(site.scope).voters(cluster.controllers())
            .set("BACKUP", backup).set("OFFSETS", site.scope.dir().resolve("offsets.csv")).set("SAVED", site.scope.dir().resolve("salvaged"))
            .set("CLUSTER_ID", cluster.id())
            .set("CONTROLLERS", cluster.bootstrapControllers()).set("LEADER", leader.address(Node.CONTROLLER));
    }

    void backUp() throws Exception {
        run("back-up");
    }

    /** The broker's machine cannot be reached until the others run again. */
    void doWithout(Node broker) {
        unreachable.add(broker);
    }

    void formatReplacedDisks(Node broker) throws Exception {
        runOn(broker, "format-broker");
    }

    /** Gathers every node that has anything left, and the backup if there is one. */
    void collect() throws Exception {
        List<Path> sources = new ArrayList<>();
        for (Node node : reachable(cluster.nodes())) {
            if (!Files.exists(node.dir())) {
                continue;
            }
            switch (scenario.medium()) {
                case BUNDLES -> {
                    runOn(node, "collect");
                    sources.add(copies.resolve("node-" + node.id() + ".tar.gz"));
                }
                case CONFIGS -> sources.add(node.config());
                case DIRECTORIES -> sources.addAll(node.dirs());
            }
        }
        if (Files.exists(backup)) {
            sources.add(backup);
        }
        runbook.list("SOURCES", sources);
        read("look");
    }

    /** Returns the folder of the saved messages. */
    Path salvage(Node broker) throws Exception {
        runbook.on(broker).set("ID", broker.id());
        read("salvage");
        return site.scope.dir().resolve("salvaged");
    }

    JsonNode recoverQuorum() throws Exception {
        runbook.on(leader);
        JsonNode plan = planAndRun("recover-quorum");
        run("install");
        prepareOthers(List.of(leader));
        List<Node> others = cluster.controllers().stream().filter(node -> node != leader).toList();
        if (scenario.quorum() == Cluster.Quorum.DYNAMIC || others.isEmpty()) {
            launchHastyBrokers();
            startLeader();
            for (Node node : others) {
                addVoter(node);
            }
        } else {
            regrowStatic(others);
        }
        startBrokers();
        return plan;
    }

    JsonNode repairLog() throws Exception {
        return editVoters("repair-voters");
    }

    JsonNode dropRecord(long offset) throws Exception {
        runbook.set("OFFSET", offset);
        return editVoters("drop");
    }

    JsonNode cutLog(long offset) throws Exception {
        runbook.set("OFFSET", offset);
        return editVoters("cut");
    }

    JsonNode recoverTopic(String topic) throws Exception {
        runbook.set("TOPIC", topic);
        JsonNode plan = editVoters("recover-topic");
        runbook.set("BROKER", site.bootstrapServers());
        run("restore-offsets");
        return plan;
    }

    /** A broker that was left out takes the same steps as the others before its first start. */
    void welcomeBack() throws Exception {
        for (Node broker : unreachable) {
            runOn(broker, "set-aside");
            runOn(broker, "folders");
        }
        site.start(unreachable);
    }

    private JsonNode editVoters(String step) throws Exception {
        JsonNode plan = planAndRun(step);
        prepareOthers(cluster.controllers());
        launchHastyBrokers();
        site.start(cluster.controllers());
        startBrokers();
        return plan;
    }

    private void prepareOthers(List<Node> recovered) throws Exception {
        runbook.set("METADATA", leader.dir());
        if (scenario.medium() == Scenario.Medium.BUNDLES) {
            runbook.on(leader).set("NAME", "recovered").set("METADATA", copies.resolve("recovered.tar.gz"));
            run("collect");
        }
        for (Node node : reachable(cluster.nodes())) {
            if (!recovered.contains(node) && Files.exists(node.dir())) {
                runOn(node, "set-aside");
            }
        }
        for (Node broker : reachable(cluster.brokers())) {
            runOn(broker, "folders");
        }
    }

    private void startLeader() throws Exception {
        site.start(List.of(leader));
        site.awaitActiveController();
    }

    private void addVoter(Node node) throws Exception {
        runOn(node, "format-new");
        site.start(List.of(node));
        Check.eventually("node " + node.id() + " to become a voter",
            () -> !site.server(node).isObserver() || runbook.attempt("add-controller").exit() == 0);
    }

    private void regrowStatic(List<Node> others) throws Exception {
        leader.set(VOTERS, voterLine(List.of(leader)));
        startLeader();
        site.stop(leader, Site.Stop.CLEAN);
        leader.set(VOTERS, voterLine(cluster.controllers()));
        runbook.set("OTHER", leader.dir());
        for (Node node : others) {
            runOn(node, "seed-static");
        }
        if (!Kafka.atLeast("3.8")) {
            runOn(leader, "forget-voters");
        }
        launchHastyBrokers();
        site.start(cluster.controllers());
    }

    /** A broker that waits for the controller may act on each part of the log as it arrives, and not only on the end. */
    private void launchHastyBrokers() throws Exception {
        Dice dice = scenario.dice("haste");
        for (Node broker : reachable(cluster.brokers())) {
            if (dice.oneIn(2) && !broker.isController()) {
                site.launch(broker);
            }
        }
    }

    /** In any order: a stale replica that starts first must not take the lead. */
    private void startBrokers() throws Exception {
        List<Node> brokers = scenario.dice("starts").shuffled(reachable(cluster.brokers()));
        site.start(brokers.subList(0, 1));
        site.start(brokers);
    }

    private JsonNode planAndRun(String step) throws Exception {
        JsonNode plan = runbook.plan(step);
        site.scope.write("plan.txt", run(step));
        return plan;
    }

    private void runOn(Node node, String step) throws Exception {
        site.note("on node " + node.id() + ":");
        runbook.on(node);
        run(step);
    }

    private String run(String step) throws Exception {
        site.note("runbook step " + step);
        return runbook.run(step).stdout();
    }

    /** A reader exits with 1 when it has found trouble, such as a poison record. */
    private void read(String step) throws Exception {
        site.note("runbook step " + step);
        Result result = runbook.attempt(step);
        if (result.exit() != 1) {
            result.expectExit(0);
        }
    }

    private List<Node> reachable(List<Node> nodes) {
        return nodes.stream().filter(node -> !unreachable.contains(node)).toList();
    }

    private static String voterLine(List<Node> voters) {
        return voters.stream().map(node -> node.id() + "@" + node.address(Node.CONTROLLER)).collect(Collectors.joining(","));
    }
}
