package suites;

import disaster.Scenario;
import disaster.Trial;
import harness.Kafka;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Random clusters lose metadata and follow docs/recovery.md. No acknowledged message that a disk still held may be lost. */
@Runs(tier = Tier.QUICK, since = "3.6")
public final class Disasters implements Suite {
    private static final int SEEDS = Integer.parseInt(System.getenv().getOrDefault("INTEROP_DISASTERS", "1"));
    /** The formatter of older releases takes over this JVM's output and exits, so there it must run alone. */
    private static final int AT_ONCE = Kafka.atLeast("3.9") ? Math.min(3, Runtime.getRuntime().availableProcessors()) : 1;

    @Override
    public void run(Scope suite) throws Exception {
        List<Callable<Boolean>> trials = new ArrayList<>();
        for (long seed = Scope.SEED; seed < Scope.SEED + SEEDS; seed++) {
            Scenario scenario = Scenario.of(seed);
            trials.add(() -> suite.test(scenario.title(),
                test -> System.out.println("note  messages of seed " + scenario.seed() + ": " + new Trial(test, scenario).run())));
        }
        // A trial spends most of its time waiting for Kafka's timeouts.
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
        try {
            for (Future<Boolean> trial : threads.invokeAll(trials)) {
                trial.get();
            }
        } finally {
            threads.shutdown();
        }
    }
}
