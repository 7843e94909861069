package suites;

import static dumplog.Comparison.files;
import static dumplog.Comparison.same;

import dumplog.RemoteRecords;
import dumplog.Samples;
import harness.Check;
import harness.Dirs;
import harness.Result;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** {@code dump-log} equals kafka-dump-log byte for byte on sound files: every flag, codec, magic and coordinator record. */
@Runs(tier = Tier.QUICK, since = "4.4")
public final class DumpLog implements Suite {
    private static final Path ORDERS = Scope.ROOT.resolve("fixtures/dump-log/files/orders-0");
    private static final Path SEGMENT = ORDERS.resolve("00000000000000000000.log");
    private static final int RANDOM_RECORDS = 60;
    private static final List<String> FLAGS = List.of(
        "", "--deep-iteration", "--print-data-log", "--print-data-log --skip-record-metadata", "--deep-iteration --skip-record-metadata",
        "--skip-record-metadata", "--cluster-metadata-decoder", "--offsets-decoder", "--transaction-log-decoder --skip-record-metadata",
        "--cluster-metadata-decoder --transaction-log-decoder --offsets-decoder", "--verify-index-only", "--index-sanity-check",
        "--share-group-state-decoder", "--share-group-state-decoder --remote-log-metadata-decoder --skip-record-metadata",
        "--remote-log-metadata-decoder --cluster-metadata-decoder",
        "--max-bytes 0", "--max-bytes 400 --deep-iteration", "--max-bytes 2147483647", "--max-message-size 100", "--max-message-size 0",
        "--key-decoder-class", "--value-decoder-class org.apache.kafka.tools.api.StringDecoder");
    private static final List<String> SPELLINGS = List.of(
        "--files=FILE --max-bytes=300", "-files FILE -deep-iteration", "-files=FILE",
        "--files FILE --deep-iteration --deep-iteration", "--files FILE --deep-iteration=false", "--files FILE stray", "--files FILE -- --deep-iteration",
        "--files FILE,", "--files FILE,,FILE", "--files /FILE/", "--files FILE --max-bytes +300", "--key-decoder-class --files FILE",
        "--files FILE --max 300", "--files FILE --v", "--files FILE --nonsense", "--files", "--deep-iteration", "--files FILE --files FILE",
        "--files FILE.missing.log", "--files FILE.unknown", "--files FILE,/missing/0.log,FILE", "--files /missing/0.index", "--files /missing/0.snapshot");

    @Override
    public void run(Scope suite) throws Exception {
        for (String flags : FLAGS) {
            suite.test("every kind of file with '" + flags + "'", test -> {
                for (String suffix : List.of(".log", ".index", ".timeindex", ".txnindex", ".snapshot")) {
                    same(test, words(flags), files(Dirs.list(ORDERS, suffix)));
                }
            });
        }
        for (String spelling : SPELLINGS) {
            suite.test("the arguments '" + spelling + "'",
                test -> same(test, words(spelling).stream().map(word -> word.replace("FILE", SEGMENT.toString())).toList()));
        }
        suite.test("abbreviations, which Kafka refuses, mean the whole flags", test -> {
            Result wanted = same(test, "--files", SEGMENT, "--print-data-log", "--skip-record-metadata", "--max-bytes", 300);
            Check.sameText(wanted.stdout(), test.kraftlog("dump-log", "--f", SEGMENT, "--pr", "-sk", "--max-b=300").ok().stdout(), "standard output");
        });
        suite.test("records at and over Kafka's limits", test -> {
            Path segment = new Samples(Scope.SEED).atLimits().write(test.dir());
            String output = same(test, "--cluster-metadata-decoder", "--files", segment).expectExit(0).stdout();
            Check.equal(2L, output.lines().filter(line -> line.contains(", skipping.")).count(), "records that Kafka refuses");
        });
        codecs(suite);
        coordinators(suite);
        suite.test("remote log metadata", test -> decodes(test, "--remote-log-metadata-decoder",
            new Samples(Scope.SEED).values(new RemoteRecords(Scope.SEED).sound(RANDOM_RECORDS))));
        suite.test("remote log metadata that Kafka refuses", test -> {
            Path segment = new Samples(Scope.SEED).values(new RemoteRecords(Scope.SEED).unchecked(RANDOM_RECORDS)).write(test.dir());
            Check.contains(same(test, "--remote-log-metadata-decoder", "--files", segment).expectExit(0).stdout(), ", skipping. ");
        });
        suite.test("transactions and compaction", test -> printsAlike(test, new Samples(Scope.SEED).transactions().write(test.dir())));
        suite.test("the metadata fixtures", DumpLog::metadata);
        suite.test("through a link, against the tool in a JVM of its own", test -> {
            Path link = Files.createSymbolicLink(test.dir().resolve("kafka-dump-log.sh"), Scope.BINARY);
            List<String> arguments = List.of("--print-data-log", "--files", SEGMENT.getFileName() + ",1.log");
            Result wanted = test.tool(Tool.DUMP_LOG, arguments).in(ORDERS).run().expectExit(1);
            Check.sameText(wanted.stdout(), test.command(link, arguments).in(ORDERS).run().expectExit(1).stdout(), "standard output");
        });
    }

    private static void codecs(Scope suite) {
        for (int magic : List.of(0, 1, 2)) {
            for (String codec : magic == 2 ? Samples.CODECS : Samples.LEGACY_CODECS) {
                suite.test("magic " + magic + ", " + codec,
                    test -> printsAlike(test, new Samples(Scope.SEED).messages(magic, codec).large(magic, codec).write(test.dir())));
            }
        }
    }

    private static void printsAlike(Scope test, Path segment) throws Exception {
        for (String flags : List.of("", "--deep-iteration", "--print-data-log", "--print-data-log --skip-record-metadata")) {
            Check.contains(same(test, words(flags), "--files", segment).expectExit(0).stdout(), "isvalid: true");
        }
    }

    private static void coordinators(Scope suite) {
        for (Object type : Samples.GROUP_RECORDS.getEnumConstants()) {
            suite.test("random " + type, test -> decodes(test, "--offsets-decoder", new Samples(Scope.SEED).coordinatorRecords(type, RANDOM_RECORDS)));
        }
        for (Object type : Samples.TRANSACTION_RECORDS.getEnumConstants()) {
            suite.test("random " + type,
                test -> decodes(test, "--transaction-log-decoder", new Samples(Scope.SEED).coordinatorRecords(type, RANDOM_RECORDS)));
        }
        for (Object type : Samples.SHARE_RECORDS.getEnumConstants()) {
            suite.test("random " + type,
                test -> decodes(test, "--share-group-state-decoder", new Samples(Scope.SEED).coordinatorRecords(type, RANDOM_RECORDS)));
        }
        suite.test("random subscriptions", test -> decodes(test, "--offsets-decoder", new Samples(Scope.SEED).consumers(RANDOM_RECORDS)));
    }

    private static void decodes(Scope test, String flag, Samples samples) throws Exception {
        String output = same(test, flag, "--files", samples.write(test.dir())).expectExit(0).stdout();
        Check.equal(List.of(), output.lines().filter(line -> line.contains(", skipping.")).limit(1).toList(), "samples that Kafka cannot read");
    }

    private static void metadata(Scope test) throws Exception {
        List<Path> files = new ArrayList<>();
        for (String fixture : List.of("kafka-3.3", "kafka-3.9", "kafka-4.4", "migration-3.9")) {
            Path node = Scope.ROOT.resolve("fixtures").resolve(fixture).resolve("node-1");
            files.addAll(Dirs.list(node, ".checkpoint"));
            files.addAll(Dirs.list(node.resolve("__cluster_metadata-0"), ""));
        }
        for (String flags : List.of("", "--print-data-log", "--cluster-metadata-decoder", "--cluster-metadata-decoder --skip-record-metadata")) {
            same(test, words(flags), files(files)).expectExit(0);
        }
    }

    private static List<String> words(String line) {
        return line.isEmpty() ? List.of() : List.of(line.split(" "));
    }
}
