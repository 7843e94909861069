package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Node;
import harness.Result;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Path;
import java.util.List;
import live.Copies;
import live.Quorums;

/** How far back fetch reaches: in a static quorum, on every release, and once the leader has dropped its early log. */
@Runs(tier = Tier.FULL)
public final class LiveHistory implements Suite {
    private static final int SEGMENT_MS = 500;

    private Cluster cluster;
    private Node node;
    private int writes;

    @Override
    public void run(Scope suite) throws Exception {
        cluster = suite.cluster(Cluster.Quorum.STATIC).set("broker.session.timeout.ms", 3000);
        node = cluster.combined(1).set("metadata.log.max.record.bytes.between.snapshots", 20_000).set("metadata.log.segment.ms", SEGMENT_MS);
        cluster.format().start();
        Path early = suite.dir().resolve("early");

        suite.test("a static quorum's whole history, behind a snapshot", test -> {
            snapshot();
            JsonNode summary = Copies.fetch(test, cluster.bootstrapControllers(), early, "--cluster-id", cluster.id());
            Check.that(summary.get("firstOffset").asInt() <= 1, "the copy starts late: " + summary);
            Copies.sameAs(test, node, early);
            long beforeSnapshot = Copies.offset(Copies.snapshots(node.metadataDir()).get(0)) - 2;
            Check.sameItems(Copies.state(test, node.dir(), beforeSnapshot), Copies.state(test, early, beforeSnapshot), "early state");
        });

        // The leader is to keep two snapshots of different epochs. It trims once a minute, from its start on.
        snapshot();
        snapshot();
        String oldest = newestSnapshot();
        node.stop();
        node.start();
        snapshot();
        node.stop();
        node.set("metadata.max.retention.bytes", keptBytes(oldest)).set("metadata.max.idle.interval.ms", 0).start();
        Check.eventually("the leader to trim its log", () -> logStart() > 0);

        suite.test("a trimmed log is copied from its earliest snapshot", test -> {
            Path copy = test.dir().resolve("copy");
            JsonNode summary = Copies.fetch(test, cluster.bootstrapControllers(), copy, "--cluster-id", cluster.id());
            List<String> theirs = Copies.snapshots(node.metadataDir());
            Check.that(theirs.size() > 1, "the leader kept only " + theirs);
            Check.equal(List.of(theirs.get(0), newestSnapshot()), Copies.snapshots(Copies.folder(copy)), "snapshots");
            Check.equal(Copies.offset(theirs.get(0)), summary.get("firstOffset").asLong(), "first offset");
            Copies.sameAs(test, node, copy);
        });
        suite.test("a copy that the leader has left behind starts anew", test -> {
            Result result = test.kraftlog("fetch", "--bootstrap-controller", cluster.bootstrapControllers(), "--into", early).ok();
            Check.contains(result.stderr(), "the leader no longer has");
            Copies.sameAs(test, node, early);
            Check.that(!Dirs.list(Copies.folder(early), ".log.deleted").isEmpty(), "the early segments are gone");
        });
        suite.test("a restarted leader still gives all the log that it has", test -> {
            node.stop();
            node.set("metadata.max.retention.bytes", null).start();
            JsonNode summary = Copies.fetch(test, cluster.bootstrapControllers(), test.dir().resolve("copy"), "--cluster-id", cluster.id());
            Check.equal(logStart(), summary.get("firstOffset").asLong(), "first offset");
            Copies.sameAs(test, node, test.dir().resolve("copy"));
        });
    }

    /** The size of this snapshot and all that follows it, with room for what a start appends. */
    private long keptBytes(String snapshot) throws Exception {
        long bytes = 30_000;
        for (Path file : Dirs.list(node.metadataDir(), "")) {
            String name = file.getFileName().toString();
            if (name.matches("\\d+(\\.log|-\\d+\\.checkpoint)") && Copies.offset(name) >= lastSegmentAt(Copies.offset(snapshot))) {
                bytes += file.toFile().length();
            }
        }
        return bytes;
    }

    private long logStart() throws Exception {
        return Copies.offset(Dirs.list(node.metadataDir(), ".log").get(0).getFileName().toString());
    }

    private long lastSegmentAt(long offset) throws Exception {
        return Dirs.list(node.metadataDir(), ".log").stream().mapToLong(file -> Copies.offset(file.getFileName().toString()))
            .filter(base -> base <= offset).max().orElseThrow();
    }

    private void snapshot() throws Exception {
        // Each snapshot is to lie in a segment of its own, since the leader trims whole segments.
        Thread.sleep(2 * SEGMENT_MS);
        int before = Copies.snapshots(node.metadataDir()).size();
        Quorums.writeConfigs(cluster.admin(), 40, ++writes);
        Check.eventually("a snapshot", () -> Copies.snapshots(node.metadataDir()).size() > before);
    }

    private String newestSnapshot() throws Exception {
        List<String> snapshots = Copies.snapshots(node.metadataDir());
        return snapshots.get(snapshots.size() - 1);
    }
}
