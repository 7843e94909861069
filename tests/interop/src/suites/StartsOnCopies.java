package suites;

import static startup.Trial.test;

import harness.Check;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.Set;
import oracle.KafkaRecord;
import org.apache.kafka.common.Uuid;
import startup.Embedded;
import startup.Specimen;
import startup.Trial;

/** What {@code check} says that Kafka does when a broker's copy differs from the controller's. */
@Runs(tier = Tier.FULL, since = "3.9")
public final class StartsOnCopies implements Suite {
    @Override
    public void run(Scope suite) throws Exception {
        test(suite, "a copy that is behind catches up", trial -> {
            Node broker = brokerWith(trial);
            trial.append(topic("ours"));
            trial.predicted("copy-behind", "starts", trial.config(), broker.config());
            Check.equal(Set.of("ours"), addedTopics(trial, broker), "the broker's new topics");
        });
        test(suite, "an observer's own records are dropped", trial -> {
            Node broker = brokerWith(trial, topic("theirs"));
            trial.predicted("observer-ahead", "loses", trial.config(), broker.config());
            Embedded.start(trial.scope, trial.controller).stop();
            Check.contains(trial.predicted("uncommitted-tail", "loses", trial.config(), broker.config()).get("message").asText(), "(theirs)");
            Check.equal(Set.of(), addedTopics(trial, broker), "the broker's new topics");
        });
        test(suite, "a fork within one epoch stays", trial -> {
            Node broker = brokerWith(trial, topic("theirs"));
            trial.append(topic("ours"));
            trial.predicted("forked-log", "starts", trial.config(), broker.config());
            Check.equal(Set.of("theirs"), addedTopics(trial, broker), "the broker's new topics");
        });
    }

    /** The broker, with the controller's log and these records after it. */
    private static Node brokerWith(Trial trial, KafkaRecord... records) throws Exception {
        return trial.brokerAfter(same -> same.append(records));
    }

    /** Starts both nodes. A broker has caught up by the time that it has started. */
    private static Set<String> addedTopics(Trial trial, Node broker) throws Exception {
        Embedded.start(trial.scope, trial.controller);
        Set<String> topics = Specimen.topics(Embedded.start(trial.scope, broker).image());
        topics.removeAll(Specimen.topics(trial.specimen.image()));
        return topics;
    }

    private static KafkaRecord topic(String name) {
        return Trial.record("TOPIC_RECORD", "{'name':'%s','topicId':'%s'}", name, Uuid.randomUuid());
    }
}
