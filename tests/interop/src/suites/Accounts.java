package suites;

import accounts.Incident;
import accounts.Incident.Window;
import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Kafka;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** What timeline, why and report say of a scripted incident, held against what was done and what Kafka does next. */
@Runs(tier = Tier.FULL, since = "3.6")
public final class Accounts implements Suite {
    /** The controller's last NoOp may precede its stall by the NoOp interval, and by more on a busy machine. */
    private static final long NO_OP_SLACK_MS = 5000;

    @Override
    public void run(Scope suite) throws Exception {
        Incident incident = new Incident(suite, Scope.SEED);
        incident.loseTheLeader();
        suite.test("the causes are those that were scripted", test -> causes(test, incident));
        suite.test("the spans lie where the script saw them", test -> spans(test, incident));
        if (!suite.test("Kafka elects whom why says, and the steps elect the best", test -> elections(test, incident))) {
            return;
        }
        List<Window> stall = incident.stallTheController(Duration.ofSeconds(15));
        incident.killAll();
        suite.test("the lost offsets are those that were acknowledged", test -> losses(test, incident));
        suite.test("a stalled controller is an incident", test -> silence(test, incident, stall));
        // Only from 3.7 on does a registration list the broker's disks.
        if (Kafka.atLeast("3.7")) {
            suite.test("a leader that returns with a new disk has lost everything", test -> newDisk(test, incident));
        }
    }

    private static void newDisk(Scope test, Incident incident) throws Exception {
        incident.replaceTheDiskOfSolo();
        JsonNode why = test.kraftlog("why", "solo-0", incident.controller.dir(), "-o", "json").ok().json();
        JsonNode elections = why.get("uncleanElections");
        Check.that(elections.path(elections.size() - 1).path("lostDisk").asBoolean(), "no lost disk in " + why);
        checkLine(markdown(test, List.of(incident.controller.dir()), 0), "every earlier message is lost", "solo-0");
    }

    private static void causes(Scope test, Incident incident) throws Exception {
        String text = markdown(test, List.of(incident.controller.dir()), 0);
        checkLine(text, "there is only one replica", "solo");
        checkLine(text, "min.insync.replicas asks for every replica", "strict");
        // The leader died while both other brokers were down, and it was the last of the cluster.
        checkLine(text, "every broker was down at once", "ledger");
        List<JsonNode> rows = timeline(test, List.of(incident.controller.dir()));
        Check.equal("never-returned", outage(rows, incident.leader).get("type").asText(), "the leader's outage");
        Check.equal(incident.isFreshKilled ? "restart" : "controlled-shutdown", outage(rows, incident.fresh).get("type").asText(), "the fresh broker's outage");
        Check.equal(outage(rows, incident.fresh).get("incident"), span(rows, "partition-offline", "solo").get("incident"), "the cause for solo");
        Check.equal(outage(rows, incident.leader).get("incident"), span(rows, "partition-offline", "ledger").get("incident"), "the cause for ledger");
    }

    private static void spans(Scope test, Incident incident) throws Exception {
        List<JsonNode> rows = timeline(test, List.of(incident.controller.dir()));
        JsonNode solo = span(rows, "partition-offline", "solo");
        incident.soloWentOffline.check(solo.get("timestamp").asLong(), "solo went offline");
        incident.soloCameBack.check(solo.get("endTimestamp").asLong(), "solo came back");
        Check.equal(solo.get("endTimestamp").asLong() - solo.get("timestamp").asLong(), solo.get("durationMs").asLong(), "its duration");
        incident.strictRefused.check(span(rows, "under-min-isr", "strict").get("timestamp").asLong(), "strict refused writes");
        JsonNode ledger = span(rows, "partition-offline", "ledger");
        incident.ledgerWentOffline.check(ledger.get("timestamp").asLong(), "ledger went offline");
        Check.that(ledger.get("endTime").isNull() && ledger.at("/details/atLeast").asBoolean(), "ledger is still offline: " + ledger);
    }

    private static void elections(Scope test, Incident incident) throws Exception {
        for (List<Path> sources : List.of(List.of(incident.controller.dir()), incident.directories())) {
            JsonNode why = test.kraftlog("why", "ledger-1", sources, "-o", "json").ok().json();
            Check.equal(incident.stale.id(), why.get("uncleanCandidate").asInt(), "uncleanCandidate");
            Check.equal(incident.fresh.id(), why.get("bestCandidate").asInt(), "bestCandidate");
            Check.contains(why.get("advice").toString(), "Stop broker " + incident.stale.id() + ", which Kafka would choose instead");
        }
        Check.contains(test.kraftlog("why", "ledger-1", incident.directories()).ok().stdout(), "(" + (incident.leaderEnd - incident.freshEnd) + " in all)");
        Check.equal(incident.stale.id(), incident.elect(incident.stale, 0), "Kafka's own choice for ledger-0");
        Check.equal(incident.stale.id(), incident.elect(incident.stale, 2), "Kafka's own choice for ledger-2");
        Check.eventually("ledger-0 to end where the stale broker's log did", () -> incident.endOffset(incident.stale, 0) == incident.staleEnd);

        incident.stale.stop();
        Check.equal(incident.fresh.id(), incident.elect(incident.fresh, 1), "the leader of ledger-1 after the steps");
        Check.eventually("ledger-1 to end where the fresh broker's log did", () -> incident.endOffset(incident.fresh, 1) == incident.freshEnd);
    }

    private static void losses(Scope test, Incident incident) throws Exception {
        List<JsonNode> rows = timeline(test, incident.directories());
        String rest = " " + (incident.leaderEnd - 1) + " " + incident.leader.id();
        List<String> wanted = List.of("lost " + incident.staleEnd + rest, "lost " + incident.freshEnd + rest, "none null null null");
        for (int partition = 0; partition < wanted.size(); partition++) {
            int index = partition;
            JsonNode details = first(rows, row -> row.get("type").asText().equals("unclean") && row.get("topic").asText().equals("ledger")
                && row.get("partition").asInt() == index).get("details");
            List<String> got = List.of("loss", "firstLostOffset", "lastLostOffset", "heldBy").stream().map(key -> details.get(key).asText()).toList();
            Check.equal(wanted.get(partition), String.join(" ", got), "the loss of ledger-" + partition);
        }
        // It exits 1, because starting the old leader would delete messages.
        Check.contains(markdown(test, incident.directories(), 1), "Before you start broker " + incident.leader.id() + ", copy");
    }

    private static void silence(Scope test, Incident incident, List<Window> stall) throws Exception {
        Window began = new Window(stall.get(0).earliest() - NO_OP_SLACK_MS, stall.get(0).latest());
        JsonNode row = first(timeline(test, List.of(incident.controller.dir())),
            it -> it.get("type").asText().equals("controller-silence") && it.get("endTimestamp").asLong() > began.latest());
        began.check(row.get("timestamp").asLong(), "the silence began");
        stall.get(1).check(row.get("endTimestamp").asLong(), "the silence ended");
    }

    private static List<JsonNode> timeline(Scope test, List<Path> sources) throws Exception {
        return test.kraftlog("timeline", sources, "-o", "jsonl").ok().rows();
    }

    private static String markdown(Scope test, List<Path> sources, int exit) throws Exception {
        Path file = test.dir().resolve("answer.md");
        test.kraftlog("report", sources, "--into", file).run().expectExit(exit);
        return Files.readString(file);
    }

    private static void checkLine(String text, String cause, String topic) {
        Check.that(text.lines().anyMatch(line -> line.contains(cause) && line.contains(topic)), "no line blames " + cause + " for " + topic + ":\n" + text);
    }

    private static JsonNode outage(List<JsonNode> rows, Node broker) {
        return first(rows, row -> row.get("kind").asText().equals("broker-outage") && row.get("brokerId").asInt() == broker.id());
    }

    private static JsonNode span(List<JsonNode> rows, String kind, String topic) {
        return first(rows, row -> row.get("kind").asText().equals(kind) && row.get("topic").asText().equals(topic));
    }

    private static JsonNode first(List<JsonNode> rows, Predicate<JsonNode> isWanted) {
        return rows.stream().filter(isWanted).findFirst().orElseThrow(() -> new AssertionError("no such row in " + rows));
    }
}
