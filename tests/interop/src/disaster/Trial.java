package disaster;

import com.fasterxml.jackson.databind.JsonNode;
import disaster.Scenario.Loss;
import disaster.Scenario.Mishap;
import disaster.Writers.Message;
import generate.Dice;
import harness.Cluster;
import harness.Dirs;
import harness.Node;
import harness.Scope;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One cluster from its birth, through a disaster and the runbook, to the verdict. */
public final class Trial {
    private final Scope test;
    private final Scenario scenario;
    private final Dice dice;
    private final Site site;
    private final Cluster cluster;
    private final Writers writers;
    private final Readers readers;
    private final Life life;
    private final Operator operator;
    /** The broker of a mishap. */
    private final Node victim;
    private final String deletedTopic;
    /** The metadata offset from which a backup, a stale voter or a damaged log knows nothing. */
    private long horizon;
    private long poisonOffset;
    private List<Message> overwritten = List.of();

    public Trial(Scope test, Scenario scenario) throws Exception {
        this.test = test;
        this.scenario = scenario;
        dice = scenario.dice("trial");
        site = new Site(test, scenario);
        cluster = site.cluster;
        writers = new Writers(site, scenario.dice("writers"));
        readers = new Readers(site, writers, scenario.dice("readers"));
        life = new Life(site, writers, readers, scenario.dice("life"));
        operator = new Operator(site, scenario);
        victim = dice.pick(cluster.brokers());
        deletedTopic = dice.pick(List.copyOf(Readers.GROUPS.values()));
    }

    /** Returns how many messages were written, held, read and lost. */
    public String run() throws Exception {
        live();
        site.stopAll();
        Disks intact = Disks.of(cluster.brokers());
        Verdict.requireNone(writers.acknowledged().stream().filter(message -> !intact.hold(message)).toList(), "messages were lost before the disaster");
        strike();
        saveForInspection();
        List<Node> given = cluster.brokers().stream().filter(broker -> broker != victim || scenario.mishap() != Mishap.LATE_BROKER).toList();
        Verdict.Before before = new Verdict.Before(writers.acknowledged(), Disks.of(given), Disks.of(cluster.brokers()), overwritten);
        JsonNode plan = recover();
        site.settle();
        life.create("afterwards", 1, 3, Map.of());
        return new Verdict(site, writers, readers, before, plan).judge();
    }

    private void live() throws Exception {
        site.start(cluster.nodes());
        life.createFirstTopics();
        if (dice.oneIn(3)) {
            markHorizon();
            life.startGroups();
        } else {
            life.startGroups();
            life.changeAtRandom(dice.below(3));
            markHorizon();
        }
        // A false start would apply the old settings before any recovery.
        if (scenario.loss() != Loss.FALSE_START) {
            life.keepMore();
        }
        life.changeAtRandom(4 + dice.below(4));
        if (scenario.mishap() == Mishap.REPLACED_DISK) {
            life.isolateLastOffsetsPartition(victim);
        } else if (scenario.mishap() == Mishap.LATE_BROKER) {
            life.writeOnlyTo(victim);
        }
        life.read();
        if (scenario.loss() == Loss.FALSE_START) {
            life.startBrokers();
        } else if (scenario.mishap() == Mishap.UNCLEAN_ELECTION) {
            overwritten = life.electUncleanly(victim);
        } else {
            life.leaveBrokerBehind();
        }
        if (dice.oneIn(2)) {
            life.leaveTransactionOpen();
        }
        if (scenario.loss() == Loss.TOPIC) {
            life.delete(deletedTopic);
            site.settle();
        }
    }

    private void markHorizon() throws Exception {
        horizon = site.image().offset() + 1;
        site.note("the horizon is metadata offset " + horizon);
        Node first = cluster.controllers().get(0);
        if (scenario.loss() == Loss.ALL_BUT_A_BACKUP) {
            operator.backUp();
        } else if (scenario.loss() == Loss.FALSE_START) {
            Crash.copyAtRest(first.dir(), oldControllerDir());
        } else if (scenario.loss() == Loss.QUORUM && !first.isBroker()) {
            site.stop(first);
            site.awaitActiveController();
        }
    }

    private void strike() throws Exception {
        site.note("disaster: " + scenario.title());
        for (Node node : cluster.nodes()) {
            // The late broker is out of reach of the disaster, too.
            if (node != victim || scenario.mishap() != Mishap.LATE_BROKER) {
                strike(node);
            }
        }
        if (scenario.loss() == Loss.FALSE_START) {
            Node controller = cluster.controllers().get(0);
            Files.move(oldControllerDir(), controller.dir());
            site.start(cluster.nodes());
            site.stopAll();
        }
        if (scenario.mishap() == Mishap.REPLACED_DISK) {
            for (Node broker : cluster.brokers()) {
                Damage.removeMovedOffsets(broker);
            }
            for (Path disk : victim.dirs()) {
                Dirs.delete(disk);
            }
            operator.formatReplacedDisks(victim);
        }
    }

    private void strike(Node node) throws Exception {
        switch (scenario.loss()) {
            case ALL_BUT_A_BACKUP, EVERYTHING, FALSE_START -> Damage.destroyMetadata(node);
            case QUORUM -> {
                if (cluster.controllers().indexOf(node) > 0) {
                    Damage.destroyMetadata(node);
                }
            }
            case DAMAGED_TAIL, MISSING_TAIL -> {
                if (!node.isController()) {
                    Damage.destroyMetadata(node);
                } else if (scenario.loss() == Loss.DAMAGED_TAIL) {
                    Damage.flipBit(node, horizon);
                } else {
                    Damage.truncate(node, horizon);
                }
            }
            case DROPPED_RECORD, CUT_RECORD -> poisonOffset = Damage.poison(node, horizon);
            case TOPIC -> {
                // Kafka has done the harm itself.
            }
        }
    }

    private JsonNode recover() throws Exception {
        if (scenario.mishap() == Mishap.LATE_BROKER) {
            operator.doWithout(victim);
        }
        operator.collect();
        if (!overwritten.isEmpty()) {
            Disks saved = Disks.under(List.of(operator.salvage(victim)));
            Verdict.requireNone(overwritten.stream().filter(message -> !saved.hold(message)).toList(), "overwritten messages were not salvaged");
        }
        JsonNode plan = switch (scenario.loss()) {
            case ALL_BUT_A_BACKUP, EVERYTHING, FALSE_START, QUORUM -> operator.recoverQuorum();
            case DAMAGED_TAIL, MISSING_TAIL -> operator.repairLog();
            case DROPPED_RECORD -> operator.dropRecord(poisonOffset);
            case CUT_RECORD -> operator.cutLog(poisonOffset);
            case TOPIC -> operator.recoverTopic(deletedTopic);
        };
        operator.welcomeBack();
        return plan;
    }

    /** Keeps the cluster as the recovery will find it, with relative paths, so that a failure can be looked into. */
    private void saveForInspection() throws Exception {
        Path saved = Dirs.copy(cluster.dir(), test.dir().resolve("before"));
        for (Path config : Dirs.list(saved, ".properties")) {
            Files.writeString(config, Files.readString(config).replace(cluster.dir() + "/", ""));
        }
        Files.write(saved.resolve("acknowledged.txt"), writers.acknowledged().stream().map(Message::toString).toList());
    }

    private Path oldControllerDir() {
        return test.dir().resolve("old-controller");
    }
}
