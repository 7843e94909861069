package suites;

import com.fasterxml.jackson.databind.JsonNode;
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

/**
 * Holds {@code what-if} against a real controller. It starts on a random state whose brokers never send a heartbeat, and so
 * fences them one after another.
 */
@Runs(tier = Tier.FULL)
public final class WhatIf implements Suite {
    private static final List<Integer> BROKERS = IntStream.rangeClosed(11, 17).boxed().toList();
    private static final int TOPICS = 60;
    private static final int PARTITIONS = 8;

    @Override
    public void run(Scope suite) {
        for (int round = 0; round < 3; round++) {
            Random random = new Random(Scope.SEED * 100 + round);
            boolean hasElr = Kafka.atLeast("4.1") && round != 1;
            boolean isUncleanInFile = round == 2;
            suite.test("random state " + round, test -> trial(test, random, hasElr, isUncleanInFile));
        }
    }

    private static void trial(Scope test, Random random, boolean hasElr, boolean isUncleanInFile) throws Exception {
        Node node = test.cluster(Cluster.Quorum.STATIC).controller(1)
            .set("broker.session.timeout.ms", 3000).set("unclean.leader.election.enable", isUncleanInFile);
        node.format(Kafka.atLeast("4.1") && !hasElr ? List.of("--feature", "eligible.leader.replicas.version=0") : List.of());
        test.kraftlog("produce", node.dir(), "--apply", "--unchecked").stdin(state(random, hasElr)).ok();
        node.start();
        Check.eventually("every broker to be fenced", () -> fences(test, node).size() == BROKERS.size() - 1);
        node.stop();

        List<JsonNode> fences = fences(test, node);
        int changes = 0;
        for (int first = 0; first < fences.size(); first++) {
            for (int last = first; last < Math.min(first + 3, fences.size()); last++) {
                changes += compare(test, node, fences.subList(first, last + 1));
            }
        }
        Check.that(changes > TOPICS * PARTITIONS, "only " + changes + " partitions changed");
        System.out.printf("      %d changes of partitions predicted%n", changes);
    }

    private static List<JsonNode> fences(Scope test, Node node) throws Exception {
        List<JsonNode> rows = test.kraftlog("history", "brokers", node.dir(), "-o", "jsonl").ok().rows();
        return rows.stream().filter(row -> row.get("event").asText().equals("fenced")).toList();
    }

    /** Returns how many partitions these successive fences changed. */
    private static int compare(Scope test, Node node, List<JsonNode> fences) throws Exception {
        String before = "before:" + fences.get(0).get("offset");
        List<String> brokers = fences.stream().map(fence -> fence.get("brokerId").asText()).toList();
        Map<String, String> earlier = states(test.kraftlog("show", "partitions", node.dir(), "--at", before, "-o", "jsonl").ok().rows());
        String after = fences.get(fences.size() - 1).get("offset").asText();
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
            TreeSet<Integer> eligible = new TreeSet<>();
            row.get("eligibleLeaderReplicas").forEach(id -> eligible.add(id.asInt()));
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
