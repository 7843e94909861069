package suites;

import static formatting.Trial.BROKER;
import static formatting.Trial.COMBINED;
import static formatting.Trial.CONTROLLER;
import static formatting.Trial.DYNAMIC;
import static formatting.Trial.STATIC;

import formatting.Login;
import formatting.Trial;
import harness.Check;
import harness.Cluster;
import harness.Kafka;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.List;

/** In every mode, {@code storage format} writes files that mean what this release's kafka-storage writes. */
@Runs(tier = Tier.QUICK, since = "3.9")
public final class Storage implements Suite {
    private static final String FORMAT = "format --config CONFIG --cluster-id test-cluster --release-version " + Kafka.LINE + " ";
    private static final String VOTERS = "2@localhost:9094:MvDxzVmcRsaTz33bUuRU6A,1@[::1]:9093:JEXY6aqzQY-32P5TStzaFg";
    private static final String DISKS = " log.dirs=ROOT/b,ROOT/a,ROOT/c/deep ";
    private static final String FORMATTED = "version=1\nnode.id=1\ncluster.id=test-cluster\ndirectory.id=07R5amHmR32VDA6jHkGbTA\n";

    private record Mode(String name, String settings, String flags) { }

    private static final List<Mode> MODES = List.of(
        new Mode("a static controller", CONTROLLER + STATIC, ""),
        new Mode("a static combined node with several disks", COMBINED + STATIC + DISKS, ""),
        new Mode("a static broker", BROKER + STATIC, ""),
        new Mode("a dynamic broker", BROKER + DYNAMIC + DISKS, ""),
        new Mode("a dynamic broker that says so", BROKER + DYNAMIC, "--no-initial-controllers"),
        new Mode("a broker that is given the voters", BROKER + DYNAMIC, "--initial-controllers " + VOTERS),
        new Mode("standalone", CONTROLLER + DYNAMIC, "--standalone"),
        new Mode("standalone, on all interfaces", CONTROLLER + DYNAMIC + "listeners=CONTROLLER://:9093", "-s"),
        new Mode("standalone, advertised", CONTROLLER + DYNAMIC + "advertised.listeners=CONTROLLER://localhost:19093", "-s"),
        new Mode("standalone, with two listeners", CONTROLLER + DYNAMIC + "controller.listener.names=SECOND,CONTROLLER "
            + "listeners=CONTROLLER://127.0.0.1:9093,SECOND://localhost:9094 listener.security.protocol.map=CONTROLLER:SSL,SECOND:PLAINTEXT", "-s"),
        new Mode("standalone, with metadata.log.dir", COMBINED + DYNAMIC + DISKS + "metadata.log.dir=ROOT/meta", "-s"),
        new Mode("metadata.log.dir among log.dirs", COMBINED + DYNAMIC + DISKS + "metadata.log.dir=ROOT/a", "-s"),
        new Mode("log.dir", CONTROLLER + STATIC + "log.dirs log.dir=ROOT/old", ""),
        new Mode("a first voter", COMBINED + DYNAMIC + DISKS, "--initial-controllers=" + VOTERS),
        new Mode("a controller outside the first voters", CONTROLLER + DYNAMIC + "node.id=3", "-I " + VOTERS),
        new Mode("a joining controller", CONTROLLER + DYNAMIC, "-N"),
        new Mode("-N in a static quorum", CONTROLLER + STATIC, "-N"),
        new Mode("kraft.version spelt out", CONTROLLER + DYNAMIC, "-s --feature kraft.version=1"),
        new Mode("SCRAM users", CONTROLLER + STATIC, "-S SCRAM-SHA-256=[name=alice,password=a=b,salt=\"c2FsdA==\"] "
            + "--add-scram=SCRAM-SHA-512=[name=\"bob\",iterations=8192,salt=N3E=,saltedpassword=\"YCE=\"]"));

    @Override
    public void run(Scope suite) {
        for (Mode mode : MODES) {
            suite.test(mode.name(), test -> new Trial(test, mode.settings()).same(0, FORMAT + mode.flags()));
        }
        for (String release : List.of("3.3-IV3", "3.5-IV2", "3.6-IV2", "3.7-IV2", "3.7", "3.8", "3.9-IV0")) {
            suite.test("release " + release, test -> new Trial(test, CONTROLLER + STATIC).same(0, "format -c CONFIG -t x -r " + release));
        }
        for (String id : List.of("-dashed", "--", " a = b: #1\\ ", "line\nbreak")) {
            suite.test("the cluster id '" + id.replace("\n", "\\n") + "'",
                test -> new Trial(test, CONTROLLER + STATIC).same(0, List.of("format", "-c", "CONFIG", "-r", Kafka.LINE, "--cluster-id=" + id)));
        }
        suite.test("a formatted disk is refused", test -> new Trial(test, COMBINED + STATIC + DISKS).given("a/meta.properties", FORMATTED).same(1, FORMAT));
        suite.test("a formatted disk is skipped",
            test -> new Trial(test, COMBINED + STATIC + DISKS).given("a/meta.properties", FORMATTED).same(0, FORMAT + "--ignore-formatted"));
        suite.test("nothing is left to format", test -> new Trial(test, CONTROLLER + STATIC).given("a/meta.properties", FORMATTED).same(0, FORMAT + "-g"));
        suite.test("a node starts, and the SCRAM user logs in", Storage::start);
    }

    private static void start(Scope test) throws Exception {
        Cluster cluster = test.cluster(Cluster.Quorum.DYNAMIC).id("-any string");
        Node node = cluster.combined(1).addDisk().set("metadata.log.dir", cluster.dir().resolve("metadata"));
        Login.listen(node);
        List<String> release = Kafka.IS_NEWEST ? List.of() : List.of("--release-version", Kafka.LINE);
        test.kraftlog("storage", "format", "--config", node.config(), "--cluster-id", cluster.id(), "--standalone", release, Login.ARGUMENTS).ok();
        cluster.start();
        Login.check(cluster, node);
        Check.contains(test.kraftlog("storage", "info", "--config", node.config()).ok().stdout(), "cluster.id=" + cluster.id());
    }
}
