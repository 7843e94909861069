package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Dirs;
import harness.Jvm;
import harness.Kafka;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;
import mistakes.Layout;
import mistakes.Machine;
import mistakes.Site;
import mistakes.Start;
import mistakes.Start.Outcome;
import mistakes.Verdicts;
import oracle.Batch;
import oracle.Segments;
import startup.Predictions;
import startup.Trial;

/** What {@code check} says that Kafka does with stored settings, logins, ACLs and the files of other releases. */
@Runs(tier = Tier.FULL, since = "3.6")
public final class StartsOnStored implements Suite {
    private static final String PROTOCOLS = "listener.security.protocol.map";
    private static final String VOTERS = "controller.quorum.voters";

    @Override
    public void run(Scope suite) {
        storedConfigs(suite);
        access(suite);
        voters(suite);
        releases(suite);
    }

    private static void storedConfigs(Scope suite) {
        Site.test(suite, Layout.BROKERS, "a bad value stops a broker that does not hold the topic", site -> {
            site.store("TOPIC:solo", "segment.bytes", "13");
            site.snapshot();
            expect(site, "stored-setting-refused", "refuses", 12, Outcome.EXITS);
        });
        // This takes a new copy, since a broker that is about to exit can create a partition again on its other disk.
        Site.test(suite, Layout.BROKERS, "the hint for that value lets the brokers start", site -> {
            site.store("TOPIC:solo", "segment.bytes", "13");
            site.snapshot();
            follow(site, predicted(site, "stored-setting-refused", "refuses", 12), "");
            works(site);
        });
        Site.test(suite, Layout.COMBINED, "a value that only newer releases refuse", site -> {
            site.store("TOPIC:solo", "segment.bytes", "100000");
            if (Kafka.atLeast("4.1")) {
                expect(site, "stored-setting-refused", "refuses", 1, Outcome.EXITS);
            } else {
                works(site);
            }
        });
        for (String line : List.of("authorizer.class.name=kafka.security.authorizer.AclAuthorizer", "broker.heartbeat.interval.ms=-1",
            "log.flush.interval.ms=-1", "metadata.log.segment.ms=0", "metrics.recording.level=ALL", "replica.selector.class=")) {
            Site.test(suite, Layout.COMBINED, line, site -> {
                site.node(1).set(line.split("=")[0], line.split("=", 2)[1]);
                // Before 3.9, a bad heartbeat does not end the start at once. The start never finishes.
                boolean hangs = line.startsWith("broker.heartbeat") && !Kafka.atLeast("3.9");
                expect(site, "bad-setting", "refuses", 1, hangs ? Outcome.HANGS : Outcome.EXITS);
            });
        }
        Site.test(suite, Layout.COMBINED, "a connection limit in the file", site -> {
            site.node(1).set("max.connections", 0);
            expect(site, "connections-shut-out", "unsure", 1, Outcome.HANGS);
        });
        Site.test(suite, Layout.BROKERS, "a broker's stored connection limit", site -> {
            site.store("BROKER:12", "max.connections", 0);
            expect(site, "connections-shut-out", "starts", 12, Outcome.WORKS);
        });
        Site.test(suite, Layout.COMBINED, "a missing key store in the file", site -> {
            withTls(site.node(1)).set("ssl.keystore.location", site.path("gone.jks")).set("ssl.keystore.password", "secret");
            expect(site, "missing-store", "refuses", 1, Outcome.EXITS);
        });
        Site.test(suite, Layout.COMBINED, "a missing key store in a snapshot", site -> {
            withTls(site.node(1));
            site.store("BROKER:1", "listener.name.tls.ssl.keystore.location", site.path("gone.jks"));
            site.snapshot();
            expect(site, "missing-store", "starts", 1, Outcome.WORKS);
        });
    }

    private static void access(Scope suite) {
        Site.test(suite, Layout.BROKERS, "one ACL ends the default", site -> {
            site.setOnAll("authorizer.class.name", Layout.AUTHORIZER);
            site.setOnAll("allow.everyone.if.no.acl.found", true);
            site.clusterAcl("User:monitor", "DESCRIBE", "ALLOW");
            expect(site, "node-locked-out", "refuses", 11, Outcome.HANGS, Outcome.EXITS);
            site.clusterAcl("User:ANONYMOUS", "CLUSTER_ACTION", "ALLOW");
            works(site);
        });
        Site.test(suite, Layout.STATIC_QUORUM, "voters that are no super users", site -> {
            site.setOnAll("authorizer.class.name", Layout.AUTHORIZER);
            site.setOnAll("allow.everyone.if.no.acl.found", true);
            expect(site, "node-locked-out", "unsure", 2, Outcome.IDLES);
        });
        Site.test(suite, Layout.SECURED, "the brokers' SCRAM user is gone, until the hint is followed", site -> {
            site.append("RemoveUserScramCredential", "{'name':'node','mechanism':1}");
            JsonNode finding = predicted(site, "node-cannot-log-in", "starts", 12);
            Start start = new Start(site, Set.copyOf(site.machines));
            Check.that(start.outcome(site.node(12)) == Outcome.WORKS && !start.replicates(false), "Kafka: " + start);
            start.stop();
            follow(site, finding, "node-pw");
            works(site);
        });
        Site.test(suite, Layout.SECURED, "a broker that connects to the controller without SASL", site -> {
            site.node(12).set(PROTOCOLS, site.node(12).get(PROTOCOLS).replace("CONTROLLER:SASL_", "CONTROLLER:"));
            expect(site, "node-cannot-log-in", "refuses", 12, Outcome.HANGS);
        });
    }

    private static void voters(Scope suite) {
        Site.test(suite, Layout.BROKERS, "two brokers with one id", site -> {
            Machine twin = site.node(12);
            Dirs.delete(twin.dir());
            site.format(twin.set("node.id", 11), site.clusterId).expectExit(0);
            predicted(site, "shared-identity", "unsure", 11);
            Start start = new Start(site, Set.of(site.node(1)));
            Check.equal(1L, site.brokers().stream().filter(broker -> start.outcome(broker) == Outcome.WORKS).count(), "brokers that work: " + start);
            Predictions.confirm(List.of("shared-identity"));
        });
        Site.test(suite, Layout.BROKERS, "a broker that lists more voters", site -> {
            Machine broker = site.node(12);
            broker.set(VOTERS, broker.get(VOTERS) + ",7@" + Site.freeAddress());
            if (Kafka.atLeast("3.8")) {
                expect(site, "voter-lists-differ", "unsure", 12, Outcome.WORKS);
            } else {
                expect(site, "quorum-state-voters", "refuses", 12, Outcome.EXITS);
            }
        });
        Site.test(suite, Layout.BROKERS, "a broker that has the voter's port wrong", site -> {
            site.node(12).set(VOTERS, "1@" + Site.freeAddress());
            expect(site, "endpoint-mismatch", "unsure", 12, Outcome.HANGS);
        });
        if (Kafka.atLeast("3.9")) {
            Site.test(suite, Layout.COMBINED, "a sole voter without its list", site -> {
                Machine node = site.node(1);
                node.set("controller.quorum.bootstrap.servers", node.get(VOTERS).substring("1@".length())).set(VOTERS, null);
                node.set("initial.broker.registration.timeout.ms", 1000);
                expect(site, "mixed-quorum-modes", "refuses", 1, Outcome.EXITS);
            });
        }
    }

    private static void releases(Scope suite) {
        Site.test(suite, Layout.BROKERS, "a broker's bootstrap file from the newest release", site -> {
            Path config = Files.writeString(site.path("other"), Files.readString(site.node(12).config) + "log.dirs=" + site.path("new"));
            site.scope.kraftlog("storage", "format", "-c", config, "-t", "other").ok();
            Files.copy(site.path("new/bootstrap.checkpoint"), site.node(12).dir().resolve("bootstrap.checkpoint"), StandardCopyOption.REPLACE_EXISTING);
            if (!Kafka.atLeast("4.0")) {
                expect(site, "unsupported-level", "refuses", 12, Outcome.EXITS);
                Files.delete(site.node(12).dir().resolve("bootstrap.checkpoint"));
            }
            works(site);
        });
        Site.test(suite, Layout.COMBINED, "a log without metadata.version", site -> {
            Machine node = emptied(site);
            site.format(node, site.clusterId).expectExit(0);
            Dirs.delete(node.metadataDir());
            Segments.write(Files.createDirectory(node.metadataDir()), List.of(new Batch(0, 1, System.currentTimeMillis(),
                List.of(Trial.record("TOPIC_RECORD", "{'name':'a','topicId':'5Yr1SIgYQz-b-dgRabWx4g'}")))));
            Check.that(new Verdicts(site, site.check()).has("no-metadata-version"), "check overlooks the missing level");
            Check.equal(Kafka.atLeast("4.0") ? Outcome.EXITS : Outcome.WORKS, new Start(site, Set.of(node)).outcome(node), "Kafka's start");
            Predictions.confirm(List.of("no-metadata-version"));
        });
        if (Kafka.atLeast("3.7")) {
            Site.test(suite, Layout.COMBINED, "two disks below their level", site -> {
                Machine node = emptied(site);
                site.format(node, site.clusterId, "--release-version", "3.6").expectExit(0);
                site.format(node.set("log.dirs", node.dir() + "," + site.path("second")), site.clusterId).expectExit(0);
                expect(site, "disks-need-level", "starts", 1, Outcome.WORKS);
            });
            Site.test(suite, Layout.COMBINED, "a retired controller's registration is renewed", site -> {
                site.append("RegisterController", "{'controllerId':3,'endPoints':[],'features':[{'name':'metadata.version','minSupportedVersion':1,'maxSupportedVersion':14}]}");
                for (JsonNode finding : site.check("--upgrade-to", "4.4").get("findings")) {
                    if (finding.get("code").asText().equals("blocking-registration") && finding.get("message").asText().contains("controller 3")) {
                        follow(site, finding, "");
                    }
                }
                works(site);
            });
        }
        if (Kafka.atLeast("3.9")) {
            Site.test(suite, Layout.COMBINED, "a node that the newest release formatted", site -> {
                Machine node = emptied(site);
                node.set("controller.quorum.bootstrap.servers", node.get(VOTERS).substring("1@".length())).set(VOTERS, null);
                Jvm.newestTool(site.scope, Tool.STORAGE, "format", "-c", node.config, "-t", "test", "--standalone", "-r", "3.9",
                    "--add-scram", "SCRAM-SHA-256=[name=a,password=b]").ok();
                JsonNode report = site.checkForThisRelease();
                Check.equal(!Kafka.IS_NEWEST, new Verdicts(site, report).has("bootstrap-layout"), "whether check minds the layout");
                boolean lacksUser = new Start(site, Set.of(node)).leader().orElseThrow().image().scram().isEmpty();
                Check.equal(lacksUser, report.get("errors").asInt() > 0, "whether check finds an error");
                Predictions.confirm(List.of("bootstrap-layout"));
            });
        }
    }

    private static JsonNode predicted(Site site, String code, String atStart, int id) throws Exception {
        JsonNode report = site.checkForThisRelease();
        for (JsonNode finding : report.path("findings")) {
            if (finding.get("code").asText().equals(code) && finding.get("nodeId").asInt() == id) {
                Check.equal(atStart, finding.get("atStart").textValue(), "the prediction in " + finding);
                return finding;
            }
        }
        throw new AssertionError("no " + code + " on node " + id + ". " + new Verdicts(site, report));
    }

    /** The node has the finding, and its start ends in one of these ways. All nodes are stopped afterwards. */
    private static JsonNode expect(Site site, String code, String atStart, int id, Outcome... outcomes) throws Exception {
        JsonNode finding = predicted(site, code, atStart, id);
        boolean mayStall = List.of(outcomes).contains(Outcome.HANGS) || List.of(outcomes).contains(Outcome.IDLES);
        Start start = new Start(site, mayStall ? Set.of() : Set.copyOf(site.machines));
        Check.that(List.of(outcomes).contains(start.outcome(site.node(id))), "Kafka: " + start);
        start.stop();
        Predictions.confirm(List.of(code));
        return finding;
    }

    private static void works(Site site) throws Exception {
        JsonNode report = site.checkForThisRelease();
        Check.equal(0, report.path("errors").asInt(-1), "errors. " + new Verdicts(site, report));
        Start start = new Start(site, Set.copyOf(site.machines));
        Check.that(site.machines.stream().allMatch(node -> start.outcome(node) == Outcome.WORKS) && start.replicates(true), "Kafka: " + start);
    }

    /** Runs the offline edit of a hint as a shell would. */
    private static void follow(Site site, JsonNode finding, String password) throws Exception {
        String line = finding.get("hint").asText().replaceFirst("(?s).*`(printf[^`]*)`.*", "$1").replace("PASSWORD", password);
        site.scope.command("bash", "-c", "kraftlog() { \"$0\" \"$@\"; }; " + line + " --apply", Scope.BINARY).ok();
    }

    private static Machine withTls(Machine node) throws Exception {
        return node.set("listeners", node.get("listeners") + ",TLS://" + Site.freeAddress()).set(PROTOCOLS, node.get(PROTOCOLS) + ",TLS:SSL");
    }

    private static Machine emptied(Site site) throws Exception {
        Dirs.delete(site.node(1).dir());
        return site.node(1);
    }
}
