package suites;

import administered.Administrator;
import administered.Scripts;
import administered.Essence;
import administered.Site;
import com.fasterxml.jackson.databind.JsonNode;
import generate.Dice;
import harness.Check;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.image.MetadataImage;

/** Applies what {@code export} and {@code diff --as} write to real clusters. Kafka's own image then has to match. */
@Runs(tier = Tier.FULL, since = "3.6")
public final class Export implements Suite {
    private static final List<Integer> BROKERS = List.of(11, 12, 13);
    private static final int MESSAGES = 50;

    private Site site;
    private Administrator administrator;

    @Override
    public void run(Scope suite) throws Exception {
        site = new Site(suite, BROKERS).start();
        administrator = new Administrator(site, new Dice(Scope.SEED));
        administrator.createTopics();
        administrator.create("kept", List.of(List.of(11)), Map.of("cleanup.policy", "delete", "retention.ms", "-1"));
        administrator.change(50);

        suite.test("a reversed diff undoes random changes, as commands", this::undoWithCommands);
        suite.test("a script works with each tool in a JVM of its own", this::undoInNewJvms);
        suite.test("a reversed diff undoes random changes, as rows", this::undoWithRows);
        suite.test("a script fills an empty cluster, and a diff keeps it in step", this::copyWithCommands);
        suite.test("rows fill a cluster that never ran", this::copyWithRows);
        suite.test("a move that is stuck is undone", this::undoStuckMove);
    }

    private void undoWithCommands(Scope test) throws Exception {
        MetadataImage before = site.settle();
        administrator.change(30);
        setPassword("late, \"comer\"");
        String script = undoScript(test, before).replace("\n# kafka-", "\nkafka-");
        System.out.printf("      %d calls%n", Scripts.run(test, script, site));
        requireSame(before, site);
        Check.equal(before.scram(), site.image().scram(), "the SCRAM credentials");
    }

    /** Only here do the tools read /dev/stdin, and decode their arguments. */
    private void undoInNewJvms(Scope test) throws Exception {
        AclBinding acl = new AclBinding(new ResourcePattern(ResourceType.TOPIC, "kept", PatternType.LITERAL),
            new AccessControlEntry("User:CN=Zoë  😀", "*", AclOperation.READ, AclPermissionType.ALLOW));
        site.admin().createAcls(List.of(acl)).all().get();
        administrator.configure(ConfigResource.Type.TOPIC, "kept", "flush.ms", " 5000");
        MetadataImage before = site.settle();
        site.admin().deleteAcls(List.of(acl.toFilter())).all().get();
        administrator.configure(ConfigResource.Type.TOPIC, "kept", "flush.ms", null);
        administrator.move("kept", 0, List.of(13));
        Scripts.runInNewJvms(test, undoScript(test, before), site);
        requireSame(before, site);
    }

    private void undoWithRows(Scope test) throws Exception {
        Map<String, Object> client = Map.of("bootstrap.servers", site.address());
        try (var producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer())) {
            for (int number = 0; number < MESSAGES; number++) {
                producer.send(new ProducerRecord<>("kept", "key", "value")).get();
            }
        }
        setPassword("ann");
        MetadataImage before = site.settle();
        administrator.change(30);
        administrator.move("kept", 0, List.of(12));
        setPassword("ann");
        site.settle();
        // From 3.8 on, a start that replays both a topic's first config and its deletion keeps that config.
        site.snapshot();
        site.halt();
        String rows = test.kraftlog("diff", site.controller.dir(), "--from", "end", "--to", before.offset(), "--as", "rows", "--show-secrets")
            .ok().stdout().replace("\n# {", "\n{");
        test.kraftlog("produce", site.controller.dir(), "--apply").stdin(rows).ok();
        site.start();
        requireSame(before, site);
        Check.equal(before.scram(), site.image().scram(), "the SCRAM credentials");
        TopicPartition kept = new TopicPartition("kept", 0);
        Check.eventually("the messages to be back on their first broker",
            () -> site.admin().listOffsets(Map.of(kept, OffsetSpec.latest())).all().get().get(kept).offset() == MESSAGES);
    }

    private void copyWithCommands(Scope test) throws Exception {
        Site copy = new Site(test, BROKERS).start();
        MetadataImage wanted = site.settle();
        String script = test.kraftlog("export", site.controller.dir(), "--as", "commands", "--show-secrets").ok().stdout();
        System.out.printf("      %d calls%n", Scripts.run(test, script, copy));
        requireSame(wanted, copy);
        requireNoDifference(test, copy);

        administrator.growTopics();
        wanted = site.settle();
        Scripts.run(test, test.kraftlog("diff", copy.controller.dir(), "--against", site.controller.dir(), "--as", "commands").ok().stdout(), copy);
        requireSame(wanted, copy);
        requireNoDifference(test, copy);
        copy.halt();
    }

    private void copyWithRows(Scope test) throws Exception {
        Site copy = new Site(test, BROKERS);
        MetadataImage wanted = site.settle();
        String rows = test.kraftlog("export", site.controller.dir(), "--as", "rows", "--show-secrets").ok().stdout();
        test.kraftlog("produce", copy.controller.config(), "--apply").stdin(rows).ok();
        requireSame(wanted, copy.start());
        Check.equal(wanted.scram(), copy.image().scram(), "the SCRAM credentials");
        Check.eventually("every partition to have a leader", () -> copy.image().topics().topicsByName().values().stream()
            .flatMap(topic -> topic.partitions().values().stream()).allMatch(partition -> partition.leader >= 0));
        copy.halt();
    }

    private void undoStuckMove(Scope test) throws Exception {
        administrator.create("stuck", List.of(List.of(11, 12)), Map.of());
        MetadataImage before = site.settle();
        Node last = site.cluster.brokers().get(2);
        site.stop(last, false);
        administrator.move("stuck", 0, List.of(11, last.id()));
        site.awaitAgreement();
        JsonNode plan = test.kraftlog("export", site.controller.dir(), "--as", "reassignment", "--topic", "stuck").ok().json();
        Check.equal("[11,13]", plan.get("partitions").get(0).get("replicas").toString(), "the replicas that the move leads to");
        String script = test.kraftlog("diff", site.controller.dir(), "--from", "end", "--to", before.offset(), "--as", "commands").ok().stdout();
        Scripts.run(test, script, site);
        requireSame(before, site);
        site.halt();
    }

    private String undoScript(Scope test, MetadataImage before) throws Exception {
        Check.that(!Essence.of(before).equals(Essence.of(site.settle())), "nothing has changed");
        return test.kraftlog("diff", site.controller.dir(), "--from", "end", "--to", before.offset(), "--as", "commands", "--show-secrets").ok().stdout();
    }

    private void setPassword(String user) throws Exception {
        ScramCredentialInfo kind = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
        site.admin().alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(user, kind, "password"))).all().get();
    }

    private static void requireSame(MetadataImage wanted, Site got) throws Exception {
        Check.sameItems(Essence.of(wanted), Essence.of(got.settle()), "Kafka's image");
    }

    /** Which replica leads, and in which order they came into sync, is not for a script to say. */
    private void requireNoDifference(Scope test, Site copy) throws Exception {
        List<String> kafkasChoices = List.of("leader", "isr", "eligibleLeaderReplicas", "lastKnownElr");
        for (JsonNode row : test.kraftlog("diff", site.controller.dir(), "--against", copy.controller.dir(),
            "--kind", "topics,partitions,configs,acls,quotas", "-o", "jsonl").ok().rows()) {
            Check.equal("partition changed", row.get("kind").asText() + " " + row.get("change").asText(), row.toString());
            row.get("fields").forEach(field -> Check.that(kafkasChoices.contains(field.asText()), row.toString()));
        }
    }
}
