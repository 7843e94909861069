package suites;

import generate.RandomRecords;
import harness.Dirs;
import harness.Kafka;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import oracle.Batch;
import oracle.RecordKind;
import oracle.Segments;
import org.apache.kafka.common.protocol.ApiMessage;
import scenario.ClusterLife;
import scenario.Fixture;
import scenario.ZkMigration;

/** Rewrites the committed fixtures that come from this release. Run the newest release last: it adds dump-log's output to all. */
@Runs(tier = Tier.MANUAL)
public final class SaveFixtures implements Suite {
    private static final int MIXED_VECTORS = 4;

    @Override
    public void run(Scope suite) throws Exception {
        suite.test("cluster", test -> Fixture.named("kafka-" + Kafka.LINE).save(ClusterLife.run(test)));
        if (Kafka.LINE.equals("3.9")) {
            suite.test("migration", test -> Fixture.named("migration-3.9").save(ZkMigration.run(test)));
        }
        if (List.of("3.3", "3.9").contains(Kafka.LINE)) {
            suite.test("text", SaveFixtures::saveText);
        }
        if (Kafka.IS_NEWEST) {
            suite.test("vectors", test -> saveVectors());
            suite.test("dumps", SaveFixtures::saveDumps);
        }
    }

    private static void saveVectors() throws Exception {
        RandomRecords random = new RandomRecords(Scope.SEED);
        List<Batch> log = new ArrayList<>();
        long offset = 0;
        for (RecordKind kind : RecordKind.ALL) {
            ApiMessage message = kind.newMessage();
            for (short version = message.lowestSupportedVersion(); version <= message.highestSupportedVersion(); version++) {
                Batch batch = new Batch(offset, 1, 1_700_000_000_000L, random.samples(kind, version, MIXED_VECTORS, 0));
                log.add(batch);
                offset = batch.lastOffset() + 1;
            }
        }
        Path folder = Fixture.named("vectors").folder();
        Segments.write(folder, log);
        Fixture.writeRows(folder.resolve("records.jsonl"), log.stream().flatMap(batch -> batch.rows().stream()).toList());
    }

    private static void saveText(Scope test) throws Exception {
        Fixture fixture = Fixture.named("kafka-" + Kafka.LINE);
        Path folder = Files.createDirectories(Fixture.named("dump-text").folder());
        Files.writeString(folder.resolve(Kafka.LINE + ".txt"), fixture.printLog(test));
        Files.writeString(folder.resolve(Kafka.LINE + "-skip.txt"), fixture.printLog(test, "--skip-record-metadata"));
    }

    private static void saveDumps(Scope test) throws Exception {
        for (Path folder : Dirs.list(Scope.ROOT.resolve("fixtures"), "")) {
            if (folder.getFileName().toString().matches("(kafka|migration)-[0-9.]+")) {
                new Fixture(folder).saveDump(test);
            }
        }
    }
}
