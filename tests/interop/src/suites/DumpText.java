package suites;

import generate.RandomRecords;
import harness.Check;
import harness.Dirs;
import harness.Kafka;
import harness.Result;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import oracle.Batch;
import oracle.KafkaRecord;
import oracle.RecordKind;
import oracle.Segments;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Message;
import scenario.Fixture;

/** The text that this release's kafka-dump-log prints gives the answers of the directory that it was printed from. */
@Runs(tier = Tier.QUICK)
public final class DumpText implements Suite {
    private static final String SKIP = "--skip-record-metadata";
    /** These depend on data records alone. */
    private static final List<String> ABOUT_DATA = List.of(
        "show records", "show brokers", "show partitions", "history partitions", "history brokers", "history topics",
        "history configs", "history acls");
    /** These also depend on the elections and the voters. */
    private static final List<String> ABOUT_ALL = List.of("dump", "dump --batches", "history all", "show quorum");

    @Override
    public void run(Scope suite) throws Exception {
        Fixture fixture = Fixture.named("kafka-" + newestFixtureLine());
        Path node = fixture.folder().resolve("node-1");

        suite.test("a cluster's segments and snapshots", test -> {
            Path text = test.write("dump.txt", fixture.printLog(test));
            sameAnswers(test, node, text, ABOUT_DATA);
            sameAnswers(test, node, text, ABOUT_ALL);
        });
        suite.test("the same without record metadata", test -> {
            sameAnswers(test, node, test.write("dump.txt", fixture.printLog(test, SKIP)), ABOUT_DATA);
        });
        suite.test("every type and version of record, with random values", test -> {
            Path folder = test.dir().resolve("__cluster_metadata-0");
            Segments.write(folder, randomLog());
            String printed = Fixture.printLog(test, test.dir(), Dirs.list(folder, ".log"));
            sameAnswers(test, folder, test.write("dump.txt", printed), List.of("dump", "dump --batches"));
        });
    }

    /** The newest cluster whose records this release knows. */
    private static String newestFixtureLine() {
        return List.of("4.4", "4.0", "3.9", "3.6", "3.3").stream().filter(Kafka::atLeast).findFirst().orElseThrow();
    }

    private static void sameAnswers(Scope test, Path directory, Path text, List<String> commands) throws Exception {
        for (String command : commands) {
            List<String> words = List.of(command.split(" "));
            Result wanted = test.kraftlog(words, directory, "-o", "jsonl", "--show-secrets").ok();
            Result got = test.kraftlog(words, text, "-o", "jsonl", "--show-secrets").ok();
            Check.that(!wanted.stdout().isEmpty(), command + " has no rows to compare");
            Check.sameText(withoutPaths(wanted), withoutPaths(got), command);
        }
    }

    private static String withoutPaths(Result result) {
        return result.stdout().replaceAll("\"file\":\"[^\"]*/", "\"file\":\"");
    }

    private static List<Batch> randomLog() throws IllegalAccessException {
        RandomRecords random = new RandomRecords(Scope.SEED);
        List<Batch> log = new ArrayList<>();
        long offset = 0;
        for (RecordKind kind : RecordKind.ALL.stream().filter(kind -> !kind.control()).toList()) {
            ApiMessage message = kind.newMessage();
            for (short version = message.lowestSupportedVersion(); version <= message.highestSupportedVersion(); version++) {
                List<KafkaRecord> records = random.samples(kind, version, 4, 0);
                for (KafkaRecord record : records) {
                    dropUnknownTags(record.message());
                }
                Batch batch = new Batch(offset, 1, 1_700_000_000_000L, records);
                log.add(batch);
                offset = batch.lastOffset() + 1;
            }
        }
        return log;
    }

    /** The tool does not print them, and no release writes a tag that it does not know. */
    private static void dropUnknownTags(Object value) throws IllegalAccessException {
        if (value instanceof Iterable<?> items) {
            for (Object item : items) {
                dropUnknownTags(item);
            }
        } else if (value instanceof Message message) {
            message.unknownTaggedFields().clear();
            for (Field field : message.getClass().getDeclaredFields()) {
                field.setAccessible(true);
                dropUnknownTags(field.get(message));
            }
        }
    }
}
