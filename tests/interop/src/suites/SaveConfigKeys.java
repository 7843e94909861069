package suites;

import configs.Definitions;
import configs.Table;
import harness.Kafka;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;

/** Writes this release's config keys into {@code src/release/config-keys.tsv}. */
@Runs(tier = Tier.MANUAL)
public final class SaveConfigKeys implements Suite {
    @Override
    public void run(Scope suite) {
        suite.test("the keys are saved", test -> new Table().save(Kafka.LINE, Definitions.all()));
    }
}
