package suites;

import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.Arrays;
import java.util.List;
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

    @Override
    public void run(Scope suite) {
        List<Layout> layouts = Arrays.stream(Layout.values()).filter(Layout::exists).toList();
        TreeMap<String, Integer> seen = new TreeMap<>();
        Random seeds = new Random(Scope.SEED);
        for (int index = 0; index < TRIALS; index++) {
            Random random = new Random(seeds.nextLong());
            Layout layout = layouts.get(index % layouts.size());
            Site.test(suite, layout, "mistake " + index + " on " + layout, site -> {
                System.out.println("      " + new Operator(site, random).err());
                Verdicts verdicts = new Verdicts(site, site.check());
                Start start = verdicts.start();
                for (Machine machine : site.machines) {
                    String verdict = verdicts.of(machine);
                    seen.merge(verdict.equals("other") ? "no promise" : verdict + " and " + start.outcome(machine), 1, Integer::sum);
                }
                verdicts.holdAgainst(start);
            });
        }
        System.out.println("      nodes, by verdict and outcome: " + seen);
    }
}
