package suites;

import harness.Check;
import harness.Child;
import harness.Cluster;
import harness.Dirs;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import harness.Tool;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.admin.NewTopic;

/** The shells read a node that is running, which Kafka's own refuses to do. */
@Runs(tier = Tier.FULL, since = "3.9")
public final class ShellOnRunningNode implements Suite {
    /** Keeps one shell open, and has it reload once a second until the file named by $2 exists. */
    private static final String WATCH =
        "until [ -e \"$2\" ]; do echo 'reload; ls /topics'; sleep 1; done | \"$0\" shell \"$1\"";

    @Override
    public void run(Scope suite) throws Exception {
        Cluster cluster = suite.cluster(Cluster.Quorum.STATIC);
        Node node = cluster.combined(1);
        cluster.format().start();
        create(cluster, "first");

        suite.test("the stand-in needs no lock", test -> {
            Path segment = Dirs.list(node.metadataDir(), ".log").get(0);
            List<Object> arguments = List.of("--snapshot", segment, "ls", "/image/topics/byName");
            Check.contains(test.tool(Tool.METADATA_SHELL, arguments).run().expectExit(1).stderr(), "Unable to lock");
            Check.equal("first\n", test.kraftlog("metadata-shell", arguments).ok().stdout(), "topics");
        });
        suite.test("reload shows a topic that is created while the shell is open", test -> {
            Child shell = test.command("sh", "-c", WATCH, Scope.BINARY, node.dir(), test.dir().resolve("stop")).start();
            Check.eventually("the first listing", () -> shell.stdout().startsWith("first\n"));
            create(cluster, "second");
            Check.eventually("the new topic", () -> shell.stdout().contains("first\nsecond\n"));
            test.write("stop", "");
            shell.await(Check.PATIENCE).expectExit(0);
        });
    }

    private static void create(Cluster cluster, String topic) throws Exception {
        cluster.admin().createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get();
    }
}
