package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Child;
import harness.Cluster;
import harness.Dirs;
import harness.Node;
import harness.Result;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import live.Copies;
import live.Quorums;
import live.Readers;
import oracle.Batch;
import oracle.Segments;
import org.apache.kafka.clients.admin.Admin;

/** A node appends, rolls, truncates and deletes while every reading command runs on its directory. */
@Runs(tier = Tier.FULL, since = "3.9")
public final class Underfoot implements Suite {
    private static final String TRUNCATION = "Truncated to offset";

    private Cluster cluster;

    @Override
    public void run(Scope suite) throws Exception {
        cluster = suite.cluster(Cluster.Quorum.STATIC).set("metadata.max.idle.interval.ms", 50).set("metadata.log.segment.ms", 1000)
            .set("metadata.log.max.record.bytes.between.snapshots", 10_000).set("metadata.max.retention.bytes", 1);
        List.of(1, 2, 3).forEach(cluster::controller);
        cluster.format().start();
        Node node = Quorums.leader(cluster);
        Path firstSegment = Dirs.list(node.metadataDir(), ".log").get(0);
        Readers readers = new Readers(List.of(node.dir()));
        suite.own((AutoCloseable) readers::stop);
        Child follower = suite.kraftlog("dump", node.dir(), "--follow", "-o", "jsonl").start();

        suite.test("the node truncates", test -> truncate(node));
        suite.test("the node rolls and deletes", test -> {
            Admin admin = cluster.controllerAdmin();
            Check.eventually("the first segment to be unlinked", () -> {
                Quorums.writeConfigs(admin, 2, System.nanoTime());
                Thread.sleep(400);
                return !Files.exists(firstSegment) && !Files.exists(Path.of(firstSegment + ".deleted"));
            });
        });
        suite.test("no reader crashed or saw damage", test -> {
            Check.sameItems(List.of(), readers.stop(), "complaints");
            Check.that(readers.rounds() >= 10, "only " + readers.rounds() + " rounds were read");
            System.out.println("note  " + readers.rounds() + " rounds of " + Readers.COMMANDS);
        });
        suite.test("readers change nothing", test -> {
            node.pause();
            List<String> before = fingerprint(node.dir());
            for (List<String> command : Readers.COMMANDS) {
                test.kraftlog(command, node.dir()).ok();
            }
            Check.sameItems(before, fingerprint(node.dir()), "files");
            node.resume();
            Check.that(node.isRunning(), "the node has exited");
        });
        suite.test("dump --follow ends with the node's log", test -> {
            for (Node each : cluster.controllers()) {
                each.kill();
            }
            sameRecords(node, follower);
        });
    }

    /** The leader appends while its followers are paused, and they then elect another while it is. */
    private void truncate(Node leader) throws Exception {
        List<Node> others = cluster.controllers().stream().filter(node -> node != leader).toList();
        Check.equal(leader, Quorums.leader(cluster), "the leader");
        for (Node other : others) {
            other.pause();
        }
        int segments = Dirs.list(leader.metadataDir(), ".log").size();
        Check.eventually("uncommitted segments", () -> Dirs.list(leader.metadataDir(), ".log").size() >= segments + 2);
        leader.pause();
        List<Long> elections = new ArrayList<>();
        for (Node other : others) {
            elections.add(electionsWon(other));
            other.resume();
        }
        Check.eventually("a new leader", () -> electionsWon(others.get(0)) > elections.get(0) || electionsWon(others.get(1)) > elections.get(1));
        leader.resume();
        leader.awaitLog(TRUNCATION);
    }

    private static long electionsWon(Node node) throws Exception {
        return node.log().lines().filter(line -> line.contains(Node.ACTIVE)).count();
    }

    /** What was printed last for each offset is what the node has there, and no offset was left out. */
    private static void sameRecords(Node node, Child follower) throws Exception {
        List<Batch> log = Segments.read(node.metadataDir());
        long last = log.get(log.size() - 1).lastOffset();
        Check.eventually("dump to reach offset " + last, () -> follower.stdout().contains("\"offset\":" + last + ",") || !follower.isAlive());
        Check.that(follower.isAlive(), "dump --follow has ended: " + follower.stderr());
        Result result = follower.stop();
        Check.contains(result.stderr(), "truncated");
        Check.that(!result.stderr().contains("error:"), result.stderr());
        TreeMap<Long, JsonNode> printed = new TreeMap<>();
        result.rows().stream().filter(row -> row.has("offset")).forEach(row -> printed.put(row.get("offset").asLong(), row));
        Check.equal(last + 1, (long) printed.size(), "offsets printed");
        for (Batch batch : log) {
            JsonNode row = printed.get(batch.lastOffset());
            Check.equal(batch.epoch() + " " + batch.timestamp(), row.get("epoch") + " " + row.get("timestamp"), "offset " + batch.lastOffset());
        }
        Check.that(log.get(0).baseOffset() > 0 && !Copies.snapshots(node.metadataDir()).isEmpty(), "the node never trimmed its log");
    }

    private static List<String> fingerprint(Path dir) throws Exception {
        List<String> files = new ArrayList<>();
        try (Stream<Path> paths = Files.walk(dir)) {
            for (Path path : paths.sorted().toList()) {
                int contents = Files.isRegularFile(path) ? Arrays.hashCode(Files.readAllBytes(path)) : 0;
                files.add(path + " " + Files.getAttribute(path, "unix:ctime") + " " + contents);
            }
        }
        return files;
    }
}
