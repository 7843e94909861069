package suites;

import generate.Level;
import generate.RandomHistory;
import harness.Check;
import harness.Child;
import harness.Dirs;
import harness.Kafka;
import harness.Result;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import oracle.Batch;
import oracle.KafkaRecord;
import oracle.Segments;

/** `kraftlog metadata-shell` prints what kafka-metadata-shell prints, byte for byte. */
@Runs(tier = Tier.QUICK, since = "3.9")
public final class MetadataShell implements Suite {
    private static final int HISTORIES = Integer.parseInt(System.getenv().getOrDefault("INTEROP_SHELL_HISTORIES", "3"));
    private static final int RECORDS = 400;
    private static final int ATTEMPTS = 10;
    private static final Duration TIME_TO_LOAD = Duration.ofSeconds(20);
    private static final String PROVENANCE = "/image/provenance";
    private static final String EMPTY_IMAGE = "offset -1, epoch -1";

    /** Before 4.4, Kafka words brokers, ACLs and features otherwise, and 3.9 fails on the quotas of a default entity. */
    private static final List<String> SECTIONS = Kafka.atLeast("4.4") ? List.of("/image")
        : List.of(PROVENANCE, "/image/{topics,configs,scram,delegationToken,producerIds}", "/image/cluster/controllers");

    private static final List<String> SESSION = List.of(
        "ls", "ls /local /image/acls /image/provenance", "cd image/topics/byName", "pwd", "ls", "ls *", "ls */0 ../byId",
        "cat {orders,clicks}/?", "cat orders orders/name nothing 'orders/id' orders/i\\d \"c*s/id\"", "cd orders/../*s", "pwd", "find",
        "find ../o*", "find /image/configs/ /image/scram /image/cluster /image/acls nothing", "tree 0 nothing", "cd 0", "cd nothing",
        "cat /image/features/finalized_nothing /image/topics/byName/orders/00", "cd", "pwd", "", "cat", "ca x", "nonsense", "ls -x",
        "man nothing", "history 3", "exit", "ls");

    @Override
    public void run(Scope suite) throws Exception {
        Path fixture = Scope.ROOT.resolve("fixtures/kafka-" + (Kafka.atLeast("4.4") ? "4.4" : "3.9") + "/node-1/__cluster_metadata-0");
        Path copy = Dirs.copy(fixture, suite.dir().resolve("node/__cluster_metadata-0"));
        List<Path> checkpoints = Dirs.list(copy, ".checkpoint");
        Path checkpoint = checkpoints.get(checkpoints.size() - 1);

        suite.test("the tree of a checkpoint", test -> compare(test, checkpoint, "", "tree", SECTIONS));
        suite.test("the tree of a segment", test -> compareLog(test, Segments.read(copy)));
        suite.test("the tree of a checkpoint from Kafka 3.3", test -> {
            Path old = Dirs.copy(Scope.ROOT.resolve("fixtures/kafka-3.3/node-1/__cluster_metadata-0"), test.dir().resolve("node/log"));
            compare(test, Dirs.list(old, ".checkpoint").get(0), "", "tree", SECTIONS);
        });
        suite.test("mistakes in one command", test -> compare(test, checkpoint, "", "cat", List.of(PROVENANCE, "/image", "/nothing")));
        suite.test("a session on standard input",
            test -> compare(test, checkpoint, "cat " + PROVENANCE + "\n" + String.join("\n", SESSION) + "\n"));
        suite.test("a missing file", test -> {
            Path missing = test.dir().resolve("missing");
            Result kafka = test.tool(Tool.METADATA_SHELL, "-s", missing, "ls").run();
            Check.equal(kafka.stdout(), test.kraftlog("metadata-shell", "-s", missing, "ls").run().expectExit(kafka.exit()).stdout(), "output");
        });
        for (int index = 0; index < HISTORIES; index++) {
            long seed = Scope.SEED * HISTORIES + index;
            int level = Level.HIGHEST - (Level.HIGHEST - Level.LOWEST) * index / HISTORIES;
            suite.test("random history " + index + ", from metadata.version " + level,
                test -> compareLog(test, RandomHistory.generate(seed, level, RECORDS)));
        }
    }

    private static void compareLog(Scope test, List<Batch> log) throws Exception {
        Path segment = Segments.write(test.dir().resolve("node/__cluster_metadata-0"), splitAfterAborts(loadable(log)));
        compare(test, segment, "", "tree", SECTIONS);
    }

    /** Kafka's loader keeps the records of an aborted transaction unless the abort ends its batch. */
    private static List<Batch> splitAfterAborts(List<Batch> log) {
        List<Batch> split = new ArrayList<>();
        for (Batch batch : log) {
            int start = 0;
            for (int end = 1; end <= batch.records().size(); end++) {
                if (end == batch.records().size() || typeOf(batch.records().get(end - 1)).equals("ABORT_TRANSACTION_RECORD")) {
                    split.add(new Batch(batch.baseOffset() + start, batch.epoch(), batch.timestamp(), batch.records().subList(start, end)));
                    start = end;
                }
            }
        }
        return split;
    }

    private static String typeOf(KafkaRecord record) {
        return record.row().get("type").asText();
    }

    /** Kafka's shell never finishes loading a file that ends in an open transaction or in control records. */
    private static List<Batch> loadable(List<Batch> log) {
        int end = 0;
        boolean isOpen = false;
        for (int index = 0; index < log.size(); index++) {
            for (KafkaRecord record : log.get(index).records()) {
                String type = typeOf(record);
                isOpen = type.endsWith("_TRANSACTION_RECORD") ? type.startsWith("BEGIN") : isOpen;
            }
            end = isOpen || log.get(index).isControl() ? end : index + 1;
        }
        return log.subList(0, end);
    }

    /**
     * Kafka's shell has two races at load, and a run that loses one is repeated. It may show an empty image, which is
     * why each comparison prints the provenance. Or it waits for ever, if its loader has taken the last batch before its
     * reader has announced the end of the file.
     */
    private static void compare(Scope test, Path file, String input, Object... command) throws Exception {
        Check.that(Files.isRegularFile(file), file + " is missing");
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Child shell = test.tool(Tool.METADATA_SHELL, "--snapshot", file, command).stdin(input).start();
            if (!shell.endsWithin(TIME_TO_LOAD)) {
                shell.kill();
                continue;
            }
            String kafka = shell.await(Duration.ZERO).expectExit(0).stdout();
            if (!kafka.contains(EMPTY_IMAGE)) {
                Check.contains(kafka, "Z[UTC]");
                Check.sameText(kafka, test.kraftlog("metadata-shell", "--snapshot", file, command).stdin(input).ok().stdout(), "output");
                return;
            }
        }
        throw new AssertionError("Kafka's shell hung or showed an empty image " + ATTEMPTS + " times");
    }
}
