package suites;

import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import mistakes.Layout;
import mistakes.Machine;
import mistakes.Operator;
import mistakes.Site;
import mistakes.Start;
import mistakes.Verdicts;

/** Random mistakes of an operator. No node that {@code check} calls sound may fail, and none that it says refuses may start. */
@Runs(tier = Tier.QUICK, since = "3.6")
public final class StartsOnMistakes implements Suite {
    private static final int TRIALS = Integer.parseInt(System.getenv().getOrDefault("INTEROP_MISTAKES", "5"));
    /** Few mistakes leave every node without a promise, so this is reached only if INTEROP_ONLY leaves most out. */
    private static final int MOST_MISTAKES = 3 * TRIALS;

    private final TreeMap<String, Integer> seen = new TreeMap<>();
    private final Map<Layout, List<Thread>> stopping = new EnumMap<>(Layout.class);
    private int starts;

    @Override
    public void run(Scope suite) throws Exception {
        List<Layout> layouts = Arrays.stream(Layout.values()).filter(Layout::exists).toList();
        Random seeds = new Random(Scope.SEED);
        for (int index = 0; starts < TRIALS && index < MOST_MISTAKES; index++) {
            Random random = new Random(seeds.nextLong());
            Layout layout = layouts.get(index % layouts.size());
            Site.test(suite, layout, "mistake " + index + " on " + layout, site -> trial(site, random));
        }
        for (Layout layout : layouts) {
            awaitStop(layout);
        }
        System.out.println("      " + starts + " starts; nodes by verdict and outcome: " + seen);
    }

    private void trial(Site site, Random random) throws Exception {
        System.out.println("      " + Operator.err(site, random));
        Verdicts verdicts = new Verdicts(site, site.check());
        if (!verdicts.promiseAnything()) {
            System.out.println("      no node is sound or refuses, so Kafka is not started");
            return;
        }
        // A dynamic quorum has its ports in its log, so the last trial's servers must be gone.
        if (site.layout == Layout.DYNAMIC_QUORUM) {
            awaitStop(site.layout);
        }
        starts++;
        Start start = verdicts.start();
        try {
            for (Machine machine : site.machines) {
                String verdict = verdicts.of(machine);
                seen.merge(verdict.equals("other") ? "no promise" : verdict + " and " + start.outcome(machine), 1, Integer::sum);
            }
            verdicts.holdAgainst(start);
        } finally {
            stopping.computeIfAbsent(site.layout, unused -> new ArrayList<>()).addAll(start.stopInBackground());
        }
    }

    private void awaitStop(Layout layout) throws InterruptedException {
        for (Thread stopper : stopping.getOrDefault(layout, List.of())) {
            stopper.join();
        }
    }
}
