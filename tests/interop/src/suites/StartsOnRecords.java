package suites;

import static startup.Trial.record;
import static startup.Trial.test;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Kafka;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Path;
import java.util.List;
import oracle.KafkaRecord;
import org.apache.kafka.common.Uuid;
import startup.Batches;
import startup.Embedded;
import startup.Specimen;
import startup.Trial;

/** What {@code check} says that Kafka does with sound bytes that it cannot replay, or whose versions it lacks. */
@Runs(tier = Tier.FULL, since = "3.9")
public final class StartsOnRecords implements Suite {
    /** In a batch of one no-op, the positions of the frame's version, the record's type and its version. */
    private static final int FRAME = Batches.RECORDS + 6;
    private static final int TYPE = FRAME + 1;
    private static final int VERSION = FRAME + 2;

    private static final Uuid ID = Uuid.randomUuid();
    private static final KafkaRecord NO_OP = record("NO_OP_RECORD", "{}");
    private static final KafkaRecord BEGIN = record("BEGIN_TRANSACTION_RECORD", "{}");
    private static final KafkaRecord ACL = record("ACCESS_CONTROL_ENTRY_RECORD",
        "{'id':'%s','resourceType':2,'resourceName':'a','patternType':3,'principal':'User:a','host':'*','operation':3,'permissionType':3}", ID);

    private record Poison(String title, String code, KafkaRecord... records) { }

    @Override
    public void run(Scope suite) throws Exception {
        for (Poison poison : poisons(Specimen.get(suite).image().topics().getTopic("early").id())) {
            test(suite, poison.title(), trial -> {
                trial.append(poison.records());
                trial.refuses(poison.code());
            });
        }
        undecodable(suite);
        survivable(suite);
        transactions(suite);
        releases(suite);
    }

    private static List<Poison> poisons(Uuid early) {
        return List.of(
            new Poison("a wrong broker epoch", "wrong-broker-epoch", fence(11)),
            new Poison("an unknown broker", "wrong-broker-epoch", fence(77)),
            new Poison("an unknown topic", "unknown-topic", record("PARTITION_CHANGE_RECORD", "{'partitionId':0,'topicId':'%s'}", ID)),
            new Poison("an unknown partition", "unknown-topic", record("PARTITION_CHANGE_RECORD", "{'partitionId':7,'topicId':'%s'}", early)),
            new Poison("removing an unknown topic", "unknown-topic", record("REMOVE_TOPIC_RECORD", "{'topicId':'%s'}", ID)),
            new Poison("a topic's name again", "duplicate-topic", topic("early", ID)),
            new Poison("a nested transaction", "bad-transaction", BEGIN, BEGIN),
            new Poison("an end without a transaction", "bad-transaction", record("END_TRANSACTION_RECORD", "{}")),
            new Poison("removing an unknown ACL", "rejected-record", record("REMOVE_ACCESS_CONTROL_ENTRY_RECORD", "{'id':'%s'}", ID)),
            new Poison("removing an unknown user", "rejected-record", record("REMOVE_USER_SCRAM_CREDENTIAL_RECORD", "{'name':'a','mechanism':1}")),
            new Poison("an impossible recovery state", "rejected-record",
                record("PARTITION_CHANGE_RECORD", "{'partitionId':0,'topicId':'%s','leaderRecoveryState':9}", early)),
            new Poison("more replicas than directories", "rejected-record",
                record("PARTITION_CHANGE_RECORD", "{'partitionId':0,'topicId':'%s','replicas':[11,12]}", early)),
            new Poison("producer ids that go back", "rejected-record", producerIds(2000), producerIds(1000)));
    }

    private static void undecodable(Scope suite) throws Exception {
        test(suite, "an unknown type", trial -> {
            trial.appendSpoilt(batch -> batch.put(TYPE, (byte) 111));
            trial.refuses("unknown-record");
        });
        test(suite, "a newer version", trial -> {
            trial.appendSpoilt(batch -> batch.put(VERSION, (byte) 9));
            trial.unsure("unknown-record", "starts");
        });
        test(suite, "the frame of Kafka 2.8", trial -> {
            trial.appendSpoilt(batch -> batch.put(FRAME, (byte) 0));
            trial.refuses("unknown-record");
        });
        test(suite, "a record that ends early", trial -> {
            trial.appendSpoilt(batch -> batch.put(TYPE, (byte) 2));
            trial.refuses("malformed-record");
        });
        test(suite, "a record with a timestamp of its own", trial -> {
            trial.appendSpoilt(batch -> batch.put(Batches.RECORDS + 2, (byte) 2));
            trial.refuses("malformed-record");
        });
        test(suite, "a record with a wrong offset delta", trial -> {
            trial.appendSpoilt(batch -> batch.put(Batches.RECORDS + 3, (byte) 2));
            trial.unsure("malformed-record", "starts");
        });
    }

    private static void survivable(Scope suite) throws Exception {
        test(suite, "a topic's id again", trial -> {
            trial.append(topic("twin", trial.specimen.image().topics().getTopic("early").id()));
            trial.unsure("duplicate-topic", "loses");
        });
        test(suite, "an ACL again", trial -> {
            trial.append(ACL, ACL);
            trial.predicted("rejected-record", "unsure", trial.config());
            Embedded.start(trial.scope, trial.controller);
        });
        test(suite, "a wrong record that the snapshot covers", trial -> {
            orphanPartition(trial, "quiet");
            trial.starts("unknown-topic");
        });
        test(suite, "a broker that meets a wrong record", trial -> {
            Node broker = trial.brokerAfter(same -> orphanPartition(same, "late"));
            trial.predicted("unknown-topic", "unsure", broker.config());
            Embedded.start(trial.scope, trial.controller);
            Embedded kafka = Embedded.launch(trial.scope, broker.config());
            Check.eventually("the broker to pass the record", () -> kafka.hasExited() || kafka.image().offset() > trial.lastBatch().lastOffset());
            Check.that(!kafka.hasExited() && !Specimen.topics(kafka.image()).contains("late"), "the broker exited or has the topic: " + kafka.fault());
        });
    }

    /** Changes the id in the topic's record, so that its partition belongs to no topic. */
    private static void orphanPartition(Trial trial, String topic) throws Exception {
        trial.spoil(trial.offsetOf(topic), batch -> {
            Batches.flip(batch, VERSION + 2 + topic.length(), 0);
            Batches.seal(batch);
        });
    }

    private static void transactions(Scope suite) throws Exception {
        test(suite, "an open transaction", trial -> {
            trial.append(BEGIN, topic("unfinished", ID));
            Embedded kafka = Embedded.launch(trial.scope, predictedToStart(trial, "open-transaction"));
            Check.that(kafka.leadsOrExits(), "Kafka exited");
            kafka.stop();
            Check.contains(trial.scope.kraftlog("dump", trial.config(), "-o", "jsonl").ok().stdout(), "ABORT_TRANSACTION_RECORD");
        });
        test(suite, "an aborted transaction leaks into the next snapshot", trial -> {
            trial.append(BEGIN, topic("leaked", ID), record("ABORT_TRANSACTION_RECORD", "{}"), topic("after", Uuid.randomUuid()), NO_OP);
            Embedded kafka = Embedded.launch(trial.scope, predictedToStart(trial, "aborted-transaction"));
            Check.that(kafka.leadsOrExits(), "Kafka exited");
            Check.that(Specimen.topics(kafka.image()).contains("leaked"), "this release does not leak");
            kafka.snapshot();
            kafka.stop();
            Check.contains(trial.predicted("snapshot-differs", "loses", trial.config()).get("message").asText(), "adds topic leaked");
        });
    }

    private static void releases(Scope suite) throws Exception {
        test(suite, "a metadata.version that this release lacks", trial -> {
            trial.append(record("FEATURE_LEVEL_RECORD", "{'name':'metadata.version','featureLevel':%d}", Kafka.atLeast("4.0") ? 6 : 25));
            trial.predicted("unsupported-level", "refuses", trial.config(), "--upgrade-to", Kafka.LINE);
            Check.equal("refuses", trial.observe(), "Kafka's start");
        });
        // These have one static voter, and so start alone.
        for (String name : List.of("upgrade", "migration-3.9")) {
            suite.test("the releases that start on fixtures/" + name, test -> {
                Path source = Scope.ROOT.resolve("fixtures").resolve(name).resolve("node-1");
                Node node = Specimen.cluster(test, Cluster.Quorum.STATIC).controller(1);
                Dirs.copy(source, node.dir());
                JsonNode releases = test.kraftlog("check", node.config(), "-o", "json").ok().json().at("/nodes/0/releases");
                Check.equal(Embedded.launch(test, node.config()).leadsOrExits(), releases.toString().contains('"' + Kafka.LINE + '"'), "whether it is in " + releases);
            });
        }
    }

    private static Path predictedToStart(Trial trial, String code) throws Exception {
        trial.predicted(code, "starts", trial.config());
        return trial.config();
    }

    private static KafkaRecord fence(int broker) {
        return record("BROKER_REGISTRATION_CHANGE_RECORD", "{'brokerId':%d,'brokerEpoch':9999,'fenced':1}", broker);
    }

    private static KafkaRecord topic(String name, Uuid id) {
        return record("TOPIC_RECORD", "{'name':'%s','topicId':'%s'}", name, id);
    }

    private static KafkaRecord producerIds(long next) {
        return record("PRODUCER_IDS_RECORD", "{'brokerId':11,'brokerEpoch':1,'nextProducerId':%d}", next);
    }
}
