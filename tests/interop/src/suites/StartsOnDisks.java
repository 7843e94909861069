package suites;

import static startup.DiskTrial.test;

import harness.Check;
import harness.Dirs;
import harness.Kafka;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import oracle.Segments;
import org.apache.kafka.common.utils.Utils;
import startup.Batches;
import startup.DiskTrial;
import startup.Embedded;
import startup.Trial;

/** What {@code check} says that a start does to the messages on the brokers' disks, and whether its hints save them. */
@Runs(tier = Tier.FULL, since = "3.6")
public final class StartsOnDisks implements Suite {
    private static final String FIRST = "00000000000000000000";
    private static final String SUFFIX = ".0123456789abcdef0123456789abcdef";

    @Override
    public void run(Scope suite) throws Exception {
        test(suite, "a sound cluster keeps all", trial -> {
            trial.check().get("nodes").forEach(node -> Check.that(node.get("sound").asBoolean(), "not sound: " + node));
            trial.start(trial.first, trial.second);
            trial.serves("shared", 30);
            trial.serves("archive", 5);
        });
        strays(suite);
        leaders(suite);
        retention(suite);
        files(suite);
    }

    private static void strays(Scope suite) throws Exception {
        test(suite, "the only voter is formatted anew", trial -> {
            Dirs.delete(trial.controller.dir());
            trial.controller.format();
            trial.predicted("voters-behind", "loses");
            String consequence = trial.predicted("stray-partition", "loses").get("consequence").asText();
            Check.contains(consequence, Kafka.atLeast("3.7") ? "renames" : "deletes");
            trial.start(trial.first);
            Check.equal(Set.of(), trial.admin().listTopics().names().get(), "the topics");
            Check.that(!Files.exists(trial.folder("solo")), "the folder is still in use");
            Check.equal(Kafka.atLeast("3.7") ? 3 : 0, Dirs.list(trial.first.dir(), "-stray").size(), "the -stray folders");
        });
        test(suite, "the only replica lacks its topic id", trial -> {
            Files.delete(trial.folder("solo").resolve("partition.metadata"));
            trial.predicted("stray-partition", Kafka.atLeast("3.7") ? "loses" : "starts");
            trial.start(trial.first);
            trial.serves("solo", Kafka.atLeast("3.7") ? 0 : 1);
        });
        test(suite, "the hint writes the topic id", trial -> {
            Files.delete(trial.folder("solo").resolve("partition.metadata"));
            trial.follow(trial.predicted("stray-partition", Kafka.atLeast("3.7") ? "loses" : "starts"), "printf", "");
            trial.start(trial.first);
            trial.serves("solo", 1);
        });
        test(suite, "the only replica was set aside", trial -> {
            Files.move(trial.folder("solo"), Path.of(trial.folder("solo") + SUFFIX + "-delete"));
            trial.predicted("set-aside-folder", "loses");
            trial.start(trial.first);
            trial.serves("solo", 0);
        });
        if (Kafka.atLeast("3.7")) {
            test(suite, "a broker's node id was edited", trial -> {
                trial.first.set("node.id", 13).set("initial.broker.registration.timeout.ms", 5000);
                Trial.rewrite(trial.first.dir().resolve("meta.properties"), text -> text.replace("node.id=11", "node.id=13"));
                trial.predicted("node-id-mismatch", "refuses");
                trial.firstBrokerExits();
            });
            test(suite, "a broker's directory was formatted again, and a second start elects it", trial -> {
                Files.delete(trial.first.dir().resolve("meta.properties"));
                trial.first.format();
                trial.predicted("new-directory-id", "unsure");
                trial.start();
                Embedded broker = Embedded.start(trial.scope, trial.first);
                String id = Utils.loadProps(trial.first.dir().resolve("meta.properties").toString()).getProperty("directory.id");
                Check.eventually("the broker to report its directory", () ->
                    trial.scope.kraftlog("show", "partitions", trial.controller.dir(), "--topic", "solo", "-o", "json").run().stdout().contains(id));
                broker.stop();
                Embedded.start(trial.scope, trial.first);
                trial.serves("solo", 1);
            });
        }
    }

    private static void leaders(Scope suite) throws Exception {
        test(suite, "a stale replica leads", trial -> {
            letSecondLead(trial);
            Check.contains(trial.predicted("leader-lacks-messages", "loses").get("message").asText(), "offsets 20 to 29");
            trial.start(trial.second, trial.first);
            trial.serves("shared", 20);
            long shorter = Files.size(trial.second.dir().resolve("shared-0/" + FIRST + ".log"));
            Check.eventually("the cut", () -> Files.size(trial.folder("shared").resolve(FIRST + ".log")) == shorter);
        });
        test(suite, "the hint lets the best replica lead", trial -> {
            letSecondLead(trial);
            trial.follow(trial.predicted("leader-lacks-messages", "loses"), "printf", "--apply");
            trial.start(trial.second, trial.first);
            trial.serves("shared", 30);
        });
        test(suite, "the leader lacks its folder", trial -> {
            Dirs.delete(trial.folder("shared"));
            Check.contains(trial.predicted("leader-lacks-messages", "loses").get("message").asText(), "offsets 0 to 19");
            trial.start(trial.first, trial.second);
            Check.eventually("the cut", () -> Files.size(trial.second.dir().resolve("shared-0/" + FIRST + ".log")) == 0);
        });
        test(suite, "a producer id is handed out again", trial -> {
            long block = Segments.read(trial.controller.metadataDir()).stream()
                .filter(batch -> batch.records().stream().anyMatch(record -> record.row().get("type").asText().equals("PRODUCER_IDS_RECORD")))
                .findFirst().orElseThrow().baseOffset();
            Batches.edit(trial.controller.metadataDir().resolve(FIRST + ".log"), all -> all.removeIf(batch -> batch.getLong(Batches.OFFSET) >= block));
            Dirs.delete(trial.first.metadataDir());
            Dirs.delete(trial.second.metadataDir());
            trial.predicted("metadata-behind-disks", "unsure");
            trial.start(trial.first);
            trial.send("solo", 1, Duration.ZERO);
            // The write was acknowledged, and is not there.
            trial.serves("solo", 1);
        });
    }

    private static void retention(Scope suite) throws Exception {
        test(suite, "a topic has lost its retention", trial -> {
            produce(trial, "{'type':'Config','data':{'topic':'archive','name':'retention.ms','value':null}}");
            trial.predicted("expired-messages", "loses");
            trial.start(trial.first);
            trial.serves("archive", 0);
        });
        test(suite, "a time index ends in zeros", trial -> {
            Files.write(trial.folder("solo").resolve(FIRST + ".timeindex"), new byte[120], StandardOpenOption.APPEND);
            trial.predicted("untrimmed-index", "loses");
            trial.start(trial.first);
            trial.serves("solo", 0);
        });
    }

    private static void files(Scope suite) throws Exception {
        test(suite, "a damaged batch after a crash", trial -> {
            Files.delete(trial.first.dir().resolve(".kafka_cleanshutdown"));
            Batches.edit(trial.folder("archive").resolve(FIRST + ".log"), all -> Batches.flip(all.get(2), Batches.RECORDS + 3, 0));
            trial.predicted("damaged-partition", "loses");
            trial.start(trial.first);
            trial.serves("archive", 2);
        });
        for (String file : List.of("recovery-point-offset-checkpoint", "log-start-offset-checkpoint", "replication-offset-checkpoint",
            "cleaner-offset-checkpoint", "solo-0/partition.metadata", "solo-0/leader-epoch-checkpoint")) {
            test(suite, "zeros in " + file, trial -> {
                trial.first.set("log.cleaner.enable", true);
                Files.write(trial.first.dir().resolve(file), new byte[16]);
                trial.predicted("bad-broker-file", "refuses");
                trial.firstBrokerExits();
            });
        }
    }

    private static void letSecondLead(DiskTrial trial) throws Exception {
        produce(trial, "{'type':'PartitionChange','data':{'topic':'shared','partitionId':0,'leader':12,'isr':[12]}}");
    }

    private static void produce(DiskTrial trial, String row) throws Exception {
        trial.scope.kraftlog("produce", trial.controller.dir(), "--apply", "--unchecked").stdin(row.replace('\'', '"')).ok();
    }
}
