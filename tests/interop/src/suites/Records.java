package suites;

import generate.RandomRecords;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.List;
import oracle.Batch;
import oracle.Judge;
import oracle.RecordKind;
import oracle.Segments;
import org.apache.kafka.common.protocol.ApiMessage;

/** Kafka encodes random values for every record type and version; kraftlog gives the same JSON and the same bytes. */
@Runs(tier = Tier.QUICK)
public final class Records implements Suite {
    private static final int MIXED_SAMPLES = 200;
    private static final int LARGE_SAMPLES = 6;

    @Override
    public void run(Scope suite) {
        for (RecordKind kind : RecordKind.ALL) {
            ApiMessage message = kind.newMessage();
            for (short version = message.lowestSupportedVersion(); version <= message.highestSupportedVersion(); version++) {
                check(suite, kind, version);
            }
        }
    }

    private static void check(Scope suite, RecordKind kind, short version) {
        String name = kind.name() + " v" + version;
        suite.test(name, test -> {
            RandomRecords random = new RandomRecords(Scope.SEED * 31 + name.hashCode());
            List<Batch> log = List.of(new Batch(0, 1, 1_700_000_000_000L, random.samples(kind, version, MIXED_SAMPLES, LARGE_SAMPLES)));
            new Judge(test, Segments.write(test.dir(), log)).records(log);
        });
    }
}
