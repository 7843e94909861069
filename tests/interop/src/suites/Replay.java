package suites;

import generate.Level;
import generate.RandomHistory;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Path;
import java.util.List;
import oracle.Batch;
import oracle.Judge;
import oracle.Segments;

/** Random valid histories, replayed by Kafka's image classes and by kraftlog, agree at every batch end. */
@Runs(tier = Tier.QUICK)
public final class Replay implements Suite {
    private static final int HISTORIES = 8;
    private static final int RECORDS = 300;

    @Override
    public void run(Scope suite) {
        for (int index = 0; index < HISTORIES; index++) {
            long seed = Scope.SEED * HISTORIES + index;
            int level = Level.LOWEST + (Level.HIGHEST - Level.LOWEST) * index / (HISTORIES - 1);
            suite.test("history " + index + ", from metadata.version " + level, test -> {
                Path folder = test.dir().resolve("__cluster_metadata-0");
                Segments.write(folder, RandomHistory.generate(seed, level, RECORDS));
                List<Batch> log = Segments.read(folder);
                new Judge(test, folder).everything(log);
            });
        }
    }
}
