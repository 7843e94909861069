package suites;

import administered.Administrator;
import administered.Site;
import com.fasterxml.jackson.databind.JsonNode;
import generate.Dice;
import harness.Check;
import harness.Cluster;
import harness.Kafka;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import startup.Embedded;

/**
 * Holds {@code what-if} against the records that a real controller writes when it fences a broker. The suite reads the
 * controller's image, and a controller of 3.3 keeps none.
 */
@Runs(tier = Tier.FULL, since = "3.4")
public final class WhatIf implements Suite {
    private static final List<Integer> BROKERS = IntStream.rangeClosed(11, 17).boxed().toList();
    private static final int TOPICS = 60;
    private static final int PARTITIONS = 8;

    /** With the offsets of the states before and after it. */
    private record Fence(String broker, long before, long after) { }

    @Override
    public void run(Scope suite) {
        for (int round = 0; round < 3; round++) {
            Random random = new Random(Scope.SEED * 100 + round);
            boolean hasElr = Kafka.atLeast("4.1") && round != 1;
            boolean isUncleanInFile = round == 2;
            suite.test("random state " + round, test -> trial(test, random, hasElr, isUncleanInFile));
        }
        suite.test("a random life", test -> live(test, new Dice(Scope.SEED)));
    }

    /** Real brokers stop, crash and come back, while their partitions are being moved. */
    private static void live(Scope test, Dice dice) throws Exception {
        List<Integer> ids = BROKERS.subList(0, 4);
        Site site = new Site(test, ids);
        site.cluster.set("broker.session.timeout.ms", 4000);
        Administrator administrator = new Administrator(site.start(), dice);
        List<String> topics = IntStream.range(0, 8).mapToObj(number -> "t" + number).toList();
        for (String topic : topics) {
            int length = 1 + dice.below(3);
            administrator.create(topic, Stream.generate(() -> dice.shuffled(ids).subList(0, length)).limit(3).toList(),
                Map.of("min.insync.replicas", String.valueOf(1 + dice.below(3)), "unclean.leader.election.enable", String.valueOf(dice.oneIn(3))));
        }
        for (int step = 0; step < 10; step++) {
            administrator.move(dice.pick(topics), dice.below(3), dice.some(1, ids));
            List<Node> stopped = site.cluster.brokers().stream().filter(node -> !site.runningBrokers().contains(node)).toList();
            if (dice.below(ids.size() - 1) < stopped.size()) {
                site.start(List.of(dice.pick(stopped)));
            } else {
                site.stop(dice.pick(site.runningBrokers()), dice.oneIn(2));
            }
        }
        site.halt();

        List<Fence> fences = fences(test, site.controller);
        int changes = 0;
        for (Fence fence : fences) {
            changes += compare(test, site.controller, List.of(fence));
        }
        Check.that(fences.size() >= 5 && changes > 20, "only " + fences.size() + " fences changed " + changes + " partitions");
        System.out.printf("      %d fences and %d changes of partitions predicted%n", fences.size(), changes);
    }

    /** A controller starts on a state whose brokers never send a heartbeat, and so fences them one after another. */
    private static void trial(Scope test, Random random, boolean hasElr, boolean isUncleanInFile) throws Exception {
        Node node = test.cluster(Cluster.Quorum.STATIC).controller(1)
            .set("broker.session.timeout.ms", 3000).set("unclean.leader.election.enable", isUncleanInFile);
        node.format(Kafka.atLeast("4.1") && !hasElr ? List.of("--feature", "eligible.leader.replicas.version=0") : List.of());
        test.kraftlog("produce", node.dir(), "--apply", "--unchecked").stdin(state(random, hasElr)).ok();
        Embedded kafka = Embedded.start(test, node);
        if (!Kafka.atLeast("4.0")) {
            // Such a controller looks for silent brokers only once it has had a heartbeat.
            kafka.hearFromFenced(BROKERS.get(BROKERS.size() - 1));
        }
        Check.eventually("every broker to be fenced", () -> BROKERS.stream().allMatch(id -> kafka.image().cluster().broker(id).fenced()));
        kafka.stop();

        List<Fence> fences = fences(test, node);
        int changes = 0;
        for (int first = 0; first < fences.size(); first++) {
            for (int last = first; last < Math.min(first + 3, fences.size()); last++) {
                changes += compare(test, node, fences.subList(first, last + 1));
            }
        }
        Check.that(changes > TOPICS * PARTITIONS, "only " + changes + " partitions changed");
        System.out.printf("      %d changes of partitions predicted%n", changes);
    }

    /** A controlled shutdown begins with its own record, and a fence ends with it. One batch can hold several. */
    private static List<Fence> fences(Scope test, Node node) throws Exception {
        Map<Long, Long> batchOfChange = new TreeMap<>();
        Map<Long, Long> batchOf = new TreeMap<>();
        for (JsonNode record : test.kraftlog("dump", node.dir(), "-o", "jsonl").ok().rows()) {
            boolean isChange = record.get("type").asText().equals("PARTITION_CHANGE_RECORD");
            (isChange ? batchOfChange : batchOf).put(record.get("offset").asLong(), record.get("baseOffset").asLong());
        }
        for (JsonNode row : test.kraftlog("history", "partitions", node.dir(), "-o", "jsonl").ok().rows()) {
            if (isLeadersRequest(row)) {
                batchOfChange.remove(row.get("offset").asLong());
            }
        }
        List<Fence> fences = new ArrayList<>();
        for (JsonNode row : test.kraftlog("history", "brokers", node.dir(), "-o", "jsonl").ok().rows()) {
            long offset = row.get("offset").asLong();
            int direction = Map.of("fenced", -1, "controlled-shutdown", 1).getOrDefault(row.get("event").asText(), 0);
            if (direction != 0) {
                long edge = offset;
                while (batchOf.get(offset).equals(batchOfChange.get(edge + direction))) {
                    edge += direction;
                }
                fences.add(new Fence(row.get("brokerId").asText(), Math.min(offset, edge) - 1, Math.max(offset, edge)));
            }
        }
        return fences;
    }

    /** A fence adds to an ISR only by an election. A leader's request to add to it can share a batch with the fence. */
    private static boolean isLeadersRequest(JsonNode change) {
        JsonNode before = change.path("before");
        if (!before.has("isr") || !change.get("election").isNull()) {
            return false;
        }
        return !ids(before.get("isr")).containsAll(ids(change.get("isr")));
    }

    private static TreeSet<Integer> ids(JsonNode list) {
        TreeSet<Integer> ids = new TreeSet<>();
        list.forEach(id -> ids.add(id.asInt()));
        return ids;
    }

    /** Returns how many partitions these successive fences changed. */
    private static int compare(Scope test, Node node, List<Fence> fences) throws Exception {
        long before = fences.get(0).before();
        long after = fences.get(fences.size() - 1).after();
        List<String> brokers = fences.stream().map(Fence::broker).toList();
        Map<String, String> earlier = states(test.kraftlog("show", "partitions", node.dir(), "--at", before, "-o", "jsonl").ok().rows());
        Map<String, String> written = states(test.kraftlog("show", "partitions", node.dir(), "--at", after, "-o", "jsonl").ok().rows());
        Map<String, String> predicted = states(test.kraftlog("what-if", node.config(), "--at", before, "-o", "jsonl", "--down", brokers).run().rows());
        for (String name : written.keySet()) {
            String what = name + " without " + brokers + ", which was " + earlier.get(name);
            Check.equal(written.get(name), predicted.getOrDefault(name, earlier.get(name)), what);
        }
        return predicted.size();
    }

    private static Map<String, String> states(List<JsonNode> rows) {
        Map<String, String> states = new TreeMap<>();
        for (JsonNode row : rows) {
            TreeSet<Integer> eligible = ids(row.get("eligibleLeaderReplicas"));
            states.put(row.get("topic").asText() + "-" + row.get("partition"),
                "leader " + row.get("leader") + ", ISR " + row.get("isr") + ", ELR " + eligible + ", replicas " + row.get("replicas"));
        }
        return states;
    }

    /** The last broker is fenced from the start. */
    private static String state(Random random, boolean hasElr) {
        int fenced = BROKERS.get(BROKERS.size() - 1);
        Object highest = oracle.Reflect.call(Kafka.firstClass("org.apache.kafka.server.common.MetadataVersion"),
            Kafka.atLeast("3.7") ? "latestProduction" : "latest");
        StringBuilder rows = new StringBuilder();
        for (int id : BROKERS) {
            rows.append(row("RegisterBroker", "'brokerId':%d,'endPoints':[],'fenced':%b,'features':[{'name':'metadata.version',"
                + "'minSupportedVersion':1,'maxSupportedVersion':%s}]", id, id == fenced, oracle.Reflect.call(highest, "featureLevel")));
        }
        for (int number = 0; number < TOPICS; number++) {
            String topic = "t" + number;
            rows.append(row("Topic", "'name':'%s'", topic));
            for (int index = 0; index < PARTITIONS; index++) {
                rows.append(partition(random, topic, index, fenced, hasElr));
            }
            rows.append(row("Config", "'topic':'%s','name':'min.insync.replicas','value':'%d'", topic, 1 + random.nextInt(3)));
            if (random.nextBoolean()) {
                rows.append(row("Config", "'topic':'%s','name':'unclean.leader.election.enable','value':'%b'", topic, random.nextBoolean()));
            }
        }
        return rows.toString();
    }

    private static String partition(Random random, String topic, int index, int fenced, boolean hasElr) {
        List<Integer> replicas = some(random, BROKERS, 1 + random.nextInt(5));
        List<Integer> active = replicas.stream().filter(id -> id != fenced).toList();
        if (active.isEmpty()) {
            return partition(random, topic, index, fenced, hasElr);
        }
        List<Integer> isr = some(random, active, 1 + random.nextInt(active.size()));
        List<Integer> moving = random.nextInt(4) == 0 ? some(random, replicas, random.nextInt(replicas.size())) : List.of();
        int split = random.nextInt(moving.size() + 1);
        List<Integer> eligible = replicas.stream().filter(id -> hasElr && !isr.contains(id) && random.nextInt(3) == 0).toList();
        return row("Partition", "'topic':'%s','partitionId':%d,'replicas':%s,'isr':%s,'leader':%d,'addingReplicas':%s,'removingReplicas':%s%s",
            topic, index, replicas, isr, isr.get(random.nextInt(isr.size())), moving.subList(0, split), moving.subList(split, moving.size()),
            eligible.isEmpty() ? "" : ",'eligibleLeaderReplicas':" + eligible);
    }

    private static List<Integer> some(Random random, List<Integer> all, int count) {
        List<Integer> shuffled = new ArrayList<>(all);
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, count);
    }

    private static String row(String type, String data, Object... values) {
        return ("{'type':'" + type + "','data':{" + data.formatted(values) + "}}\n").replace('\'', '"');
    }
}
