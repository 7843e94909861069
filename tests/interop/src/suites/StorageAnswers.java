package suites;

import static formatting.Trial.BROKER;
import static formatting.Trial.COMBINED;
import static formatting.Trial.CONTROLLER;
import static formatting.Trial.DYNAMIC;
import static formatting.Trial.STATIC;

import formatting.Trial;
import harness.Check;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.server.common.Feature;
import org.apache.kafka.server.common.FeatureVersion;
import org.apache.kafka.server.common.MetadataVersion;

/** {@code storage} gives the answers of the newest kafka-storage, and makes its refusals. */
@Runs(tier = Tier.QUICK, since = "4.4")
public final class StorageAnswers implements Suite {
    private static final String FORMAT = "format -c CONFIG -t test-cluster ";
    private static final String ID = "JEXY6aqzQY-32P5TStzaFg";
    private static final String META = "version=1\nnode.id=1\ncluster.id=test-cluster\n";
    private static final String TWO_DISKS = COMBINED + STATIC + "log.dirs=ROOT/a,ROOT/b";
    private static final String UNSTABLE = "unstable.feature.versions.enable=true";

    private static final List<String> ACCEPTED = List.of(
        FORMAT, FORMAT + "-f metadata.version=20", FORMAT + "-r 4.1.1", FORMAT + "-f group.version=0 -f share.version=1 -f transaction.version=1",
        FORMAT + "-r 3.9 -f group.version=1", FORMAT + "-f group.version=0 -f group.version=1", FORMAT + "-f kraft.version=0", FORMAT + "-r 3.8 -r 3.9",
        "form --conf=CONFIG --cl test-cluster --rel=4.0 --ign", "format -cCONFIG -ttest-cluster -gr4.0", "version-mapping", "version-mapping -r 3.7.1",
        "feature-dependencies -f group.version=1 --feature=eligible.leader.replicas.version=1");
    private static final List<String> REFUSED = List.of(
        "nonsense", "f", "format -c CONFIG", "format -t x", "format -c ROOT/missing -t x", "format -c CONFIG -t -g", "info", "random-uuid extra",
        FORMAT + "--nonsense", FORMAT + "-s", FORMAT + "-I 1@localhost:9093:" + ID, FORMAT + "-r 3.2", FORMAT + "-r 9.9", FORMAT + "-r 4",
        FORMAT + "-r 4.0 -f metadata.version=25", FORMAT + "-f metadata.version=6", FORMAT + "-f metadata.version=99", FORMAT + "-f kraft.version=1",
        FORMAT + "-f nonsense=1", FORMAT + "-f group.version", FORMAT + "-f group.version=x", FORMAT + "-f group.version=9", FORMAT + "-f group.version=-1",
        FORMAT + "-r 3.9 -f eligible.leader.replicas.version=1", FORMAT + "-r 3.4 -S SCRAM-SHA-256=[name=a,password=b]",
        FORMAT + "-S SCRAM-SHA-1=[name=a,password=b]", FORMAT + "-S SCRAM-SHA-256=name=a,password=b", FORMAT + "-S SCRAM-SHA-256=[password=b]",
        FORMAT + "-S SCRAM-SHA-256=[name=a]", FORMAT + "-S SCRAM-SHA-256=[name=a,saltedpassword=YCE=]", FORMAT + "-S SCRAM-SHA-256=[name=a,password=]",
        FORMAT + "-S SCRAM-SHA-256=[name=a,password=b,colour=red]", FORMAT + "-S SCRAM-SHA-256=[name=a,password=b,salt=!]",
        FORMAT + "-S SCRAM-SHA-256=[name=a,password=b,iterations=4095]", FORMAT + "-S SCRAM-SHA-512=[name=a,password=b,iterations=16385]",
        "version-mapping -r 2.8", "feature-dependencies", "feature-dependencies -f group.version=1 -f nonsense=1",
        "feature-dependencies -f group.version=9", "feature-dependencies -f metadata.version=5");
    private static final List<String> REFUSED_IN_A_DYNAMIC_QUORUM = List.of(
        "", "-s -N", "-s -I 1@localhost:9093:" + ID, "-s -f kraft.version=0", "-I 1@localhost:9093", "-I localhost:9093:" + ID, "-I 1@localhost:99999:" + ID,
        "-I -1@localhost:9093:" + ID, "-I 1@localhost:9093:short", "-I 1@localhost:9093:" + ID + ",1@localhost:9094:" + ID, "--initial-controllers=,");
    private static final List<String> REFUSED_SETTINGS = List.of(
        "process.roles", "process.roles=leader", "node.id", "node.id=-1", "node.id=one", "node.id=2", "broker.id=2", "controller.quorum.voters",
        "controller.quorum.voters=127.0.0.1:9093", "controller.listener.names", "controller.listener.names=OTHER", "log.dirs=",
        "listeners=PLAINTEXT://127.0.0.1:9092", "listeners=CONTROLLER://127.0.0.1:9093", "listeners=127.0.0.1:9092",
        "listeners=PLAINTEXT://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093", "listeners=PLAINTEXT://127.0.0.1:9092,CONTROLLER://127.0.0.1:9092",
        "listeners=OWN://127.0.0.1:9092,CONTROLLER://127.0.0.1:9093", "advertised.listeners=SSL://127.0.0.1:9092", "inter.broker.listener.name=OTHER",
        "inter.broker.listener.name=PLAINTEXT security.inter.broker.protocol=PLAINTEXT", "listener.security.protocol.map=PLAINTEXT:PLAINTEXT",
        "process.roles=controller", "process.roles=broker", "unstable.feature.versions.enable=maybe",
        "listeners=PLAINTEXT://localhost:9092,CONTROLLER://[::1]:9092", CONTROLLER + " inter.broker.listener.name=CONTROLLER",
        BROKER + " controller.quorum.auto.join.enable=true", "controller.listener.names=controller", "log.dirs=ROOT/a,,ROOT/b",
        BROKER + " controller.listener.names=controller");
    private static final List<String> ACCEPTED_SETTINGS = List.of(
        "listeners=PLAINTEXT://127.0.0.1:9092,CONTROLLER://[::1]:9092", "listeners=PLAINTEXT://:0,CONTROLLER://:0", "node.id broker.id=1",
        "listeners=PLAINTEXT://:9092,CONTROLLER://0.0.0.0:9093", "listeners=plaintext://:9092,controller://:9093", "log.dirs=ROOT/a/,ROOT/b,ROOT/b",
        "listeners=PLAINTEXT://0.0.0.0:9092,CONTROLLER://:9093 advertised.listeners=PLAINTEXT://localhost:9092", "process.roles=controller,broker",
        "listeners=SSL://:9092,CONTROLLER://:9093 security.inter.broker.protocol=SSL listener.security.protocol.map=SSL:SSL,CONTROLLER:SSL",
        "controller.quorum.auto.join.enable=TRUE", CONTROLLER + " inter.broker.listener.name=OWN listener.security.protocol.map=OWN:SSL,CONTROLLER:SSL",
        BROKER + " controller.listener.names=controller listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:SSL");

    @Override
    public void run(Scope suite) {
        ACCEPTED.forEach(line -> suite.test("accepts " + line, test -> new Trial(test, COMBINED + STATIC).same(0, line)));
        REFUSED.forEach(line -> suite.test("refuses " + line, test -> new Trial(test, COMBINED + STATIC).same(1, line)));
        REFUSED_IN_A_DYNAMIC_QUORUM.forEach(
            flags -> suite.test("a dynamic quorum refuses '" + flags + "'", test -> new Trial(test, CONTROLLER + DYNAMIC).same(1, FORMAT + flags)));
        REFUSED_SETTINGS.forEach(setting -> suite.test("refuses the setting " + setting, test -> new Trial(test, COMBINED + STATIC + setting).same(1, FORMAT)));
        ACCEPTED_SETTINGS.forEach(setting -> suite.test("accepts the setting " + setting, test -> new Trial(test, COMBINED + STATIC + setting).same(0, FORMAT)));
        suite.test("refuses a standalone broker", test -> new Trial(test, BROKER + DYNAMIC).same(1, FORMAT + "-s"));
        suite.test("reads arguments from a file", test -> new Trial(test, CONTROLLER + DYNAMIC).given("flags", "-s\n-r\n4.1\n").same(0, FORMAT + "@ROOT/flags"));
        suite.test("fills in variables", test -> new Trial(test, CONTROLLER + STATIC + "node.id=${file:ROOT/values:id} config.providers=file "
            + "config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider").given("values", "id=1\n").same(0, FORMAT));
        suite.test("random-uuid gives an id", test -> {
            String id = test.kraftlog("storage", "random-uuid").ok().stdout();
            Check.equal(Uuid.fromString(id.strip()) + "\n", id, "the id");
        });
        levels(suite);
        directories(suite);
    }

    private static void levels(Scope suite) {
        suite.test("the default with unstable levels", test -> new Trial(test, CONTROLLER + STATIC + UNSTABLE).same(0, FORMAT));
        for (MetadataVersion version : MetadataVersion.VERSIONS) {
            suite.test("metadata.version " + version, test -> {
                Trial trial = new Trial(test, CONTROLLER + STATIC);
                trial.same(0, "version-mapping -r " + version);
                trial.same(0, "feature-dependencies -f metadata.version=" + version.featureLevel());
                trial.same(version.isProduction() ? 0 : 1, FORMAT + "-r " + version);
                new Trial(test, CONTROLLER + DYNAMIC + UNSTABLE).same(0, FORMAT + "-s -r " + version);
            });
        }
        for (Feature feature : Feature.PRODUCTION_FEATURES) {
            for (FeatureVersion version : feature.featureVersions()) {
                String level = feature.featureName() + "=" + version.featureLevel();
                suite.test(level, test -> new Trial(test, CONTROLLER + STATIC).same(0, "feature-dependencies -f " + level));
            }
        }
    }

    private record Disk(String name, String meta, int formatExit, int infoExit) { }

    /** Disk a is sound, and disk b as described. */
    private static void directories(Scope suite) {
        for (Disk disk : List.of(
                new Disk("formatted", META, 0, 0),
                new Disk("of another cluster", META.replace("test-", "other-"), 1, 1),
                new Disk("of another node", META.replace("node.id=1", "node.id=2"), 1, 1),
                new Disk("a copy", META + "directory.id=" + ID, 1, 0),
                new Disk("with a reserved id", META + "directory.id=AAAAAAAAAAAAAAAAAAAAAQ", 1, 0),
                new Disk("from ZooKeeper days", "version=0\nbroker.id=1\ncluster.id=test-cluster\n", 0, 0))) {
            suite.test("a second disk that is " + disk.name(), test -> {
                Trial trial = new Trial(test, TWO_DISKS).given("a/meta.properties", META + "directory.id=" + ID).given("b/meta.properties", disk.meta());
                trial.same(disk.formatExit(), FORMAT + "-g");
                trial.same(disk.infoExit(), "info -c CONFIG");
            });
        }
        suite.test("info on missing disks", test -> new Trial(test, TWO_DISKS).same(1, "info -c CONFIG"));
        suite.test("info on a file and an empty disk", test -> new Trial(test, TWO_DISKS).given("a", "").given("b/stray", "").same(1, "info -c CONFIG"));
        suite.test("info on a disk from ZooKeeper days",
            test -> new Trial(test, COMBINED + STATIC).given("a/meta.properties", "version=0\nbroker.id=1\n").same(1, "info -c CONFIG"));
        suite.test("an unreadable disk is left alone", test -> new Trial(test, TWO_DISKS).given("b/meta.properties", "version=9\n").same(0, FORMAT));
        suite.test("only an unreadable disk", test -> new Trial(test, COMBINED + STATIC).given("a/meta.properties", "version=9\n").same(1, FORMAT));
    }
}
