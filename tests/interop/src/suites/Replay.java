package suites;

import generate.Level;
import generate.RandomHistory;
import harness.Check;
import harness.Kafka;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import oracle.Batch;
import oracle.Judge;
import oracle.RecordKind;
import oracle.Segments;

/** Random valid histories, replayed by Kafka's image classes and by kraftlog, agree at every batch end. */
@Runs(tier = Tier.QUICK)
public final class Replay implements Suite {
    private static final int HISTORIES = 8;
    private static final int RECORDS = 300;

    @Override
    public void run(Scope suite) {
        Set<RecordKind> unused = new HashSet<>(RecordKind.ALL);
        unused.removeIf(RecordKind::control);
        for (int index = 0; index < HISTORIES; index++) {
            long seed = Scope.SEED * HISTORIES + index;
            int level = Level.LOWEST + (Level.HIGHEST - Level.LOWEST) * index / (HISTORIES - 1);
            suite.test("history " + index + ", from metadata.version " + level, test -> {
                Path folder = test.dir().resolve("__cluster_metadata-0");
                Segments.write(folder, RandomHistory.generate(seed, level, RECORDS));
                List<Batch> log = Segments.read(folder);
                log.forEach(batch -> batch.records().forEach(record -> unused.remove(record.kind())));
                new Judge(test, folder).everything(log);
            });
        }
        // Earlier releases declare records that they cannot replay.
        if (Kafka.atLeast("3.6")) {
            suite.test("the histories use every record type",
                test -> Check.equal(List.of(), unused.stream().map(RecordKind::name).toList(), "types that src/generate never makes"));
        }
    }
}
