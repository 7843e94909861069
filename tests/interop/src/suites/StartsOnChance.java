package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import startup.Batches;
import startup.Trial;

/** Random damage to the segment or the newest snapshot: {@code check} must see it, and its verdict must come true. */
@Runs(tier = Tier.FULL, since = "3.9")
public final class StartsOnChance implements Suite {
    private static final int CASES = 60;

    @Override
    public void run(Scope suite) throws Exception {
        Random seeds = new Random(Scope.SEED);
        for (int index = 0; index < CASES; index++) {
            Random random = new Random(seeds.nextLong());
            Trial.test(suite, "damage " + index, trial -> {
                Batches.edit(random.nextInt(3) == 0 ? trial.newestSnapshot() : trial.segment(0), batches -> spoil(batches, random));
                judge(trial);
            });
        }
    }

    private static void spoil(List<ByteBuffer> batches, Random random) {
        // A log without its last batches is sound, and the last one's epoch has no neighbour to contradict it.
        int index = random.nextInt(batches.size() - 1);
        ByteBuffer batch = batches.get(index);
        switch (random.nextInt(6)) {
            case 0 -> Batches.flip(batch, random.nextInt(batch.limit()), random.nextInt(8));
            case 1 -> Arrays.fill(batch.array(), random.nextInt(Batches.MAGIC), batch.limit(), (byte) 0);
            case 2 -> batches.remove(index);
            case 3 -> {
                batch.limit(1 + random.nextInt(batch.limit() - 1));
                batches.subList(index + 1, batches.size()).clear();
            }
            default -> Batches.flip(batch, random.nextInt(Batches.MAGIC + 1), random.nextInt(8));
        }
    }

    private static void judge(Trial trial) throws Exception {
        JsonNode report = trial.check(trial.config());
        Check.that(report.get("errors").asInt() > 0, "check found no error: " + report);
        String verdict = report.at("/nodes/0/atStart").asText();
        if (!verdict.equals("unsure")) {
            String seen = trial.observe();
            // Losing no-ops and elections leaves the state as it was.
            boolean lostNoState = verdict.equals("loses") && seen.equals("starts");
            if (!lostNoState) {
                Check.equal(seen, verdict, "the verdict, given " + report.at("/findings/0"));
            }
        }
    }
}
