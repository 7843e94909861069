package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.ArrayList;
import java.util.List;
import startup.Predictions;

/** Every code that says what Kafka does at start had a case in this run. It runs after the other Starts suites. */
@Runs(tier = Tier.FULL, since = "4.4")
public final class StartsWereTried implements Suite {
    /** These need another user or a mount of their own, which a server inside this JVM cannot have. */
    private static final List<String> ABOUT_THE_MACHINE = List.of("no-access", "volume-full");
    /** Only 3.7 and older refuse this, so {@code StartsOnStored} tries it on them. */
    private static final String ONLY_ON_OLD_RELEASES = "quorum-state-voters";

    @Override
    public void run(Scope suite) throws Exception {
        suite.test("every prediction was held against Kafka", test -> {
            List<String> untried = new ArrayList<>();
            for (JsonNode code : test.kraftlog("check", "--explain", "-o", "json").run().expectExit(0).json()) {
                if (!code.get("consequence").isNull() && !Predictions.isConfirmed(code.get("code").asText())) {
                    untried.add(code.get("code").asText());
                }
            }
            untried.removeAll(ABOUT_THE_MACHINE);
            untried.remove(ONLY_ON_OLD_RELEASES);
            Check.equal(List.of(), untried, "the codes that no passing case of this run has tried");
        });
    }
}
