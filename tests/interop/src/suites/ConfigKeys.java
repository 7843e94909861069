package suites;

import configs.Definitions;
import configs.Table;
import harness.Check;
import harness.Kafka;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.List;

/** Holds the table of config keys against this release's own definitions. */
@Runs(tier = Tier.QUICK)
public final class ConfigKeys implements Suite {
    @Override
    public void run(Scope suite) {
        suite.test("the table has each key as Kafka defines it", test -> Check.sameItems(
            List.copyOf(Definitions.all().entrySet()), List.copyOf(new Table().of(Kafka.LINE).entrySet()), "the keys"));
    }
}
