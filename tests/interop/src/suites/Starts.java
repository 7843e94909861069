package suites;

import static startup.Trial.test;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import startup.Batches;
import startup.Trial;

/** A few of {@code check}'s predictions, with Kafka in a process of its own. The StartsOn suites have them all. */
@Runs(tier = Tier.QUICK, since = "3.9")
public final class Starts implements Suite {
    @Override
    public void run(Scope suite) throws Exception {
        test(suite, "sound nodes have no error", trial -> {
            Check.equal(0, trial.check(trial.config(), trial.broker().config()).get("errors").asInt(), "errors");
            Check.equal("starts", trial.observe(), "Kafka's start");
            JsonNode running = trial.check(trial.config());
            Check.that(running.at("/nodes/0/running").asBoolean() && running.get("errors").asInt() == 0, "while Kafka runs: " + running);
        });
        test(suite, "Kafka loses the intact records after a flipped bit", trial -> {
            trial.spoil(trial.offsetOf("early"), batch -> Batches.flip(batch, Batches.RECORDS + 9, 0));
            Check.contains(trial.predicted("bad-crc", "loses", trial.config()).get("consequence").asText(), "2 new topics (late, last)");
            trial.controller.start().kill();
            Check.equal(trial.specimen.newerSnapshot(), trial.resumedAt(), "where Kafka resumed");
        });
        test(suite, "Kafka exits on a record that does not fit", trial -> {
            trial.append(Trial.record("BROKER_REGISTRATION_CHANGE_RECORD", "{'brokerId':11,'brokerEpoch':9999,'fenced':1}"));
            trial.predicted("wrong-broker-epoch", "refuses", trial.config());
            Check.equal(1, trial.controller.launch().awaitExit().exit(), "exit status");
        });
        test(suite, "a broker exits on lost+found", trial -> {
            Node broker = trial.broker();
            Files.createDirectory(broker.dir().resolve("lost+found"));
            trial.brokerRefuses(broker, "foreign-folder");
        });
    }
}
