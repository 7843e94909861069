package suites;

import dumplog.Comparison;
import dumplog.Traffic;
import harness.Check;
import harness.Dirs;
import harness.Kafka;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Path;
import java.util.List;

/** The files that this release's broker and clients write, printed by the newest kafka-dump-log and by {@code dump-log}. */
@Runs(tier = Tier.QUICK)
public final class DumpLogCluster implements Suite {
    @Override
    public void run(Scope suite) throws Exception {
        Node node = Traffic.run(suite);
        suite.test("a running broker's padded indexes",
            test -> shows(test, "--deep-iteration", node.dir().resolve(Traffic.DATA), "timestamp: ", "version: 0 producerId: "));
        node.stop();

        suite.test("a data partition", test -> shows(test, "--print-data-log", node.dir().resolve(Traffic.DATA),
            "compresscodec: gzip", "compresscodec: snappy", "compresscodec: lz4", "compresscodec: zstd", "headerKeys: [trace]",
            "endTxnMarker: ABORT", "endTxnMarker: COMMIT", "lastStableOffset: ", "currentTxnFirstOffset: "));
        suite.test("consumer groups", test -> shows(test, "--offsets-decoder", node.dir().resolve(Traffic.OFFSETS),
            "\"subscription\":{\"topics\":[\"orders\"]", "\"metadata\":\"réad\"", "<DELETE>",
            Kafka.atLeast("4.0") ? "\"subscribedTopicNames\":[\"orders\"]" : "\"protocolType\":\"consumer\""));
        suite.test("transactions", test -> shows(test, "--transaction-log-decoder", node.dir().resolve(Traffic.TRANSACTIONS),
            "\"Ongoing\"", "\"CompleteAbort\"", "\"CompleteCommit\""));
        suite.test("the metadata log", test -> shows(test, "--cluster-metadata-decoder", node.metadataDir(), "LeaderChange: ", "PRODUCER_IDS_RECORD"));
    }

    /** Compares all files of a partition, and makes sure that the traffic left what it was meant to. */
    private static void shows(Scope test, String flag, Path partition, String... parts) throws Exception {
        List<Path> files = Dirs.list(partition, "");
        String output = Comparison.same(test, flag, Comparison.files(files)).expectExit(0).stdout();
        for (String part : parts) {
            Check.contains(output, part);
        }
    }
}
