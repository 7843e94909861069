package suites;

import static startup.Trial.rewrite;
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
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.Uuid;
import startup.Embedded;
import startup.Specimen;
import startup.Trial;

/** What {@code check} says that Kafka does with wrong identities, folders and settings. */
@Runs(tier = Tier.FULL, since = "3.9")
public final class StartsOnSettings implements Suite {
    private static final String MARK = "\ufeff";

    @Override
    public void run(Scope suite) throws Exception {
        metaProperties(suite);
        disks(suite);
        partitionFolders(suite);
        settings(suite);
        spellings(suite);
        voters(suite);
    }

    private static void metaProperties(Scope suite) throws Exception {
        test(suite, "no meta.properties", trial -> {
            Files.delete(meta(trial.controller.dir()));
            trial.refuses("unformatted");
        });
        for (List<String> edit : List.of(
            List.of("no node id", "bad-meta-properties", "node.id=1\n", ""),
            List.of("a space after the node id", "bad-meta-properties", "node.id=1", "node.id=1 "),
            List.of("no version", "bad-meta-properties", "version=1", ""),
            List.of("nothing in it", "bad-meta-properties", "(?s).*", ""),
            List.of("a space after the directory id", "bad-meta-properties", "(directory.id=.*)", "$1 "),
            List.of("a mark before the node id", "bad-meta-properties", "(?s)(.*)(node.id=1\n)", MARK + "$2$1"),
            List.of("a mark before the version", "bad-meta-properties", "(?s)(.*)(version=1\n)", MARK + "$2$1"),
            List.of("another node id", "node-id-mismatch", "node.id=1", "node.id=2"),
            List.of("a reserved directory id", "bad-directory-id", "directory.id=.*", "directory.id=AAAAAAAAAAAAAAAAAAAAAQ"))) {
            test(suite, "meta.properties with " + edit.get(0), trial -> {
                rewrite(meta(trial.controller.dir()), text -> text.replaceFirst(edit.get(2), edit.get(3)));
                trial.refuses(edit.get(1));
            });
        }
    }

    private static void disks(Scope suite) throws Exception {
        test(suite, "a second disk that is not there", trial -> trial.brokerRefuses(trial.broker().addDisk(), "unformatted"));
        test(suite, "a disk of another cluster", trial -> {
            Node broker = withDisk(trial, text -> newDirectoryId(text).replace(trial.specimen.clusterId(), "other"));
            trial.brokerRefuses(broker, "cluster-id-mismatch");
        });
        test(suite, "a disk of another node", trial ->
            trial.brokerRefuses(withDisk(trial, text -> newDirectoryId(text).replace("node.id=11", "node.id=12")), "node-id-mismatch"));
        test(suite, "two disks with one id", trial -> trial.brokerRefuses(withDisk(trial, text -> text), "bad-directory-id"));
        test(suite, "disks in another order", trial -> {
            Node broker = withDisk(trial, StartsOnSettings::newDirectoryId);
            trial.brokerRefuses(broker.dirs(broker.dirs().get(1), broker.dir()), "misplaced-log");
        });
        test(suite, "a partition on two disks", trial -> {
            Node broker = withDisk(trial, StartsOnSettings::newDirectoryId);
            Dirs.copy(broker.dir().resolve("early-0"), broker.dirs().get(1).resolve("early-0"));
            trial.brokerRefuses(broker, "duplicate-partition");
        });
        for (String name : List.of("lost+found", "__cluster_metadata-0.bak", ".snapshot")) {
            test(suite, name + " on a broker", trial -> {
                Node broker = trial.broker();
                Files.createDirectory(broker.dir().resolve(name));
                trial.brokerRefuses(broker, "foreign-folder");
            });
        }
        test(suite, "lost+found on a controller", trial -> {
            Files.createDirectory(trial.controller.dir().resolve("lost+found"));
            trial.starts("foreign-folder");
        });
    }

    private static void partitionFolders(Scope suite) throws Exception {
        test(suite, "empty stray partitions, and missing ones", trial -> {
            Node broker = trial.broker();
            Dirs.copy(broker.dir().resolve("early-0"), broker.dir().resolve("gone-0"));
            for (String name : List.of("gone-0", "early-0")) {
                Files.writeString(broker.dir().resolve(name).resolve("partition.metadata"), "version: 0\ntopic_id: " + Uuid.randomUuid());
            }
            Files.delete(broker.dir().resolve("late-0").resolve("partition.metadata"));
            Dirs.delete(broker.dir().resolve("last-0"));
            String strays = trial.predicted("stray-partition", "starts", broker.config()).get("message").asText();
            Check.contains(trial.predicted("missing-partition", "starts", broker.config()).get("message").asText(), "last-0");
            Embedded.start(trial.scope, trial.controller);
            Embedded.start(trial.scope, broker);
            for (String name : List.of("early-0", "gone-0", "late-0")) {
                Check.contains(strays, name);
                Check.contains(Dirs.list(broker.dir(), "-stray").toString(), name);
            }
            Check.eventually("the missing partition", () -> Files.isDirectory(broker.dir().resolve("last-0")));
        });
    }

    private static void settings(Scope suite) throws Exception {
        for (List<String> setting : List.of(
            List.of("process.roles", "leader"), List.of("process.roles", "broker"), List.of("node.id", "one"),
            List.of("controller.quorum.voters", "1@127.0.0.1"), List.of("controller.quorum.voters", ""),
            List.of("controller.listener.names", "OTHER"), List.of("listener.security.protocol.map", "PLAIN:PLAINTEXT"),
            List.of("controller.quorum.fetch.timeout.ms", "2s"))) {
            test(suite, String.join("=", setting), trial -> {
                trial.controller.set(setting.get(0), setting.get(1));
                trial.refuses("bad-setting");
            });
        }
        test(suite, "a comma too many, before an upgrade", trial -> {
            trial.controller.set("listeners", Node.CONTROLLER + "://" + trial.controller.address(Node.CONTROLLER) + ",");
            // The code is bad-setting if every release that can read the log refuses too.
            List<String> codes = trial.check(trial.config(), "--upgrade-to", Kafka.LINE).get("findings").findValuesAsText("code");
            boolean isBlocked = codes.contains("blocking-setting") || codes.contains("bad-setting");
            Check.equal(trial.observe(), isBlocked ? "refuses" : "starts", "the prediction");
        });
        if (Kafka.IS_NEWEST) {
            test(suite, "a comma too many, on a node that older releases can run", trial -> {
                Dirs.delete(trial.controller.dir());
                trial.scope.kraftlog("storage", "format", "--config", trial.controller.config(),
                    "--cluster-id=" + trial.specimen.clusterId(), "--release-version", "3.9").ok();
                trial.controller.set("listeners", Node.CONTROLLER + "://" + trial.controller.address(Node.CONTROLLER) + ",");
                trial.predicted("blocking-setting", "refuses", trial.config(), "--upgrade-to", Kafka.LINE);
                Embedded kafka = Embedded.launch(trial.scope, trial.config());
                Check.that(!kafka.leadsOrExits(), "Kafka started");
                Check.contains(kafka.fault(), "listeners");
            });
        }
        test(suite, "a repeated role", trial -> {
            trial.controller.set("process.roles", "controller,controller");
            if (Kafka.atLeast("4.2")) {
                Check.equal("starts", trial.observe(), "Kafka's start");
                Check.equal(0, trial.check(trial.config()).get("errors").asInt(), "errors");
            } else {
                trial.refuses("bad-setting");
            }
        });
        test(suite, "a controller that its own list leaves out", trial -> {
            trial.controller.set("controller.quorum.voters", "2@" + trial.controller.address(Node.CONTROLLER));
            trial.refuses("controller-not-voter");
        });
        test(suite, "a configuration in UTF-16", trial -> {
            Files.writeString(trial.config(), Files.readString(trial.config()), StandardCharsets.UTF_16);
            trial.refuses("misread-property");
        });
        test(suite, "a mark before a setting that Kafka needs", trial -> {
            rewrite(trial.config(), text -> MARK + "node.id=1\n" + text.replace("node.id=1\n", ""));
            trial.refuses("bad-setting");
        });
    }

    /** Whether these stop Kafka can depend on the release, so only an error must be borne out, and a silence. */
    private static void spellings(Scope suite) throws Exception {
        Map<String, UnaryOperator<String>> spellings = new LinkedHashMap<>();
        spellings.put("CRLF", text -> text.replace("\n", "\r\n"));
        spellings.put("colons", text -> text.replace("=", " : "));
        spellings.put("spaces as separators", text -> text.replace("=", " "));
        spellings.put("trailing spaces", text -> text.replace("\n", " \n"));
        spellings.put("continuation lines", text -> text.replace("=", "=\\\n    "));
        spellings.put("escapes", text -> text.replace("e", "\\u0065"));
        spellings.put("a mark before a comment", text -> MARK + "#\n" + text);
        spellings.put("quoted values", text -> text.replaceAll("(process.roles|node.id)=(.*)", "$1=\"$2\""));
        spellings.put("a comment after a value", text -> text.replace("node.id=1", "node.id=1 # first"));
        for (String name : spellings.keySet()) {
            test(suite, "meta.properties with " + name, trial -> judgeSpelling(trial, meta(trial.controller.dir()), spellings.get(name)));
        }
        spellings.put("listeners in lower case", text -> text.replace("CONTROLLER", "controller"));
        for (String key : List.of("listeners", "process.roles", "controller.quorum.voters", "controller.listener.names", "listener.security.protocol.map", "log.dirs")) {
            spellings.put("a comma after " + key, text -> text.replaceAll("(?m)^(" + key + "=.*)", "$1,"));
        }
        for (Map.Entry<String, UnaryOperator<String>> spelling : spellings.entrySet()) {
            test(suite, "a configuration with " + spelling.getKey(), trial -> judgeSpelling(trial, trial.config(), spelling.getValue()));
        }
    }

    private static void judgeSpelling(Trial trial, Path file, UnaryOperator<String> spelling) throws Exception {
        rewrite(file, spelling);
        JsonNode report = trial.check(trial.config());
        String seen = trial.observe();
        if (report.get("errors").asInt() > 0) {
            Check.equal(seen, report.at("/nodes/0/atStart").asText(), "the verdict, given " + report.at("/findings/0"));
        } else if (!report.get("findings").findValuesAsText("code").contains("bad-setting")) {
            Check.equal(seen, "starts", "the verdict");
        }
    }

    private static void voters(Scope suite) throws Exception {
        test(suite, "a static quorum's controller without the list", trial -> {
            trial.controller.set("controller.quorum.voters", null).set("controller.quorum.bootstrap.servers", trial.controller.address(Node.CONTROLLER));
            trial.predicted("mixed-quorum-modes", "starts", trial.config());
            neverLeads(trial.scope, trial.controller);
        });
        test(suite, "a dynamic quorum's controller with a list", trial -> {
            Node node = dynamicVoter(trial.scope);
            node.set("controller.quorum.voters", "1@%1$s,2@%1$s,3@%1$s".formatted(node.address(Node.CONTROLLER)));
            trial.predicted("mixed-quorum-modes", "starts", node.config());
            Embedded.start(trial.scope, node);
        });
        test(suite, "a voter with a new directory id", trial -> {
            Node node = dynamicVoter(trial.scope);
            rewrite(meta(node.dir()), StartsOnSettings::newDirectoryId);
            Files.delete(node.metadataDir().resolve("quorum-state"));
            trial.predicted("voter-directory-mismatch", "starts", node.config());
            neverLeads(trial.scope, node);
        });
    }

    /** A stopped controller that has led a dynamic quorum of one. */
    private static Node dynamicVoter(Scope scope) throws Exception {
        Cluster cluster = Specimen.cluster(scope, Cluster.Quorum.DYNAMIC);
        Node node = cluster.controller(1);
        cluster.format();
        Embedded.start(scope, node).stop();
        return node;
    }

    private static void neverLeads(Scope scope, Node node) throws Exception {
        Embedded kafka = Embedded.launch(scope, node.config());
        Check.that(kafka.startsOrExits() && kafka.isObserver(), "Kafka exited or votes: " + kafka.fault());
    }

    /** The broker with a second disk, whose meta.properties is an edited copy of the first's. */
    private static Node withDisk(Trial trial, UnaryOperator<String> edit) throws Exception {
        Node broker = trial.broker().addDisk();
        rewrite(Files.copy(meta(broker.dir()), meta(Files.createDirectory(broker.dirs().get(1)))), edit);
        return broker;
    }

    private static String newDirectoryId(String meta) {
        return meta.replaceFirst("directory.id=.*", "directory.id=" + Uuid.randomUuid());
    }

    private static Path meta(Path disk) {
        return disk.resolve("meta.properties");
    }
}
