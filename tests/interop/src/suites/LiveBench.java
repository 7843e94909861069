package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Json;
import harness.Jvm;
import harness.Kafka;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import live.Quorums;
import org.apache.kafka.clients.admin.Admin;

/** Prints how much faster describe --status is than Kafka's, and fetch's peak memory as the log grows. Needs hyperfine and GNU time. */
@Runs(tier = Tier.MANUAL, since = "3.9")
public final class LiveBench implements Suite {
    private static final int CONFIGS_PER_MEGABYTE = 1000;

    @Override
    public void run(Scope suite) throws Exception {
        Cluster cluster = suite.cluster(Cluster.Quorum.DYNAMIC).set("metadata.max.retention.bytes", -1);
        Node node = cluster.controller(1);
        cluster.format().start();
        String controller = node.address(Node.CONTROLLER);

        suite.test("describe --status", test -> {
            String arguments = " --bootstrap-controller " + controller + " describe --status";
            Path figures = test.dir().resolve("figures.json");
            test.command("hyperfine", "--shell=none", "--warmup=2", "--min-runs=10", "--export-json", figures,
                "-n", "kafka", kafkaTool() + arguments, "-n", "kraftlog", "'" + Scope.BINARY + "' metadata-quorum" + arguments).ok();
            JsonNode results = Json.parse(Files.readString(figures)).get("results");
            double theirs = results.get(0).get("median").asDouble();
            double ours = results.get(1).get("median").asDouble();
            System.out.printf("describe --status: Kafka %s %.0f ms, kraftlog %.1f ms, %.0f times as fast (medians)%n",
                Kafka.VERSION, theirs * 1000, ours * 1000, theirs / ours);
        });
        suite.test("fetch's memory", test -> {
            Admin admin = cluster.controllerAdmin();
            int written = 0;
            for (int megabytes : List.of(40, 400)) {
                for (; written < megabytes; written++) {
                    Quorums.writeConfigs(admin, CONFIGS_PER_MEGABYTE, written);
                }
                Path copy = test.dir().resolve("copy");
                List<Object> fetch = List.of(Scope.BINARY, "fetch", "--bootstrap-controller", controller, "--into", copy, "-o", "json");
                measure(test, "fetch", fetch);
                measure(test, "resume", fetch);
                Dirs.delete(copy);
            }
        });
    }

    private static void measure(Scope test, String label, List<Object> command) throws Exception {
        Path figures = test.dir().resolve("figures.txt");
        JsonNode summary = test.command("/usr/bin/time", "--format=%M %e", "--output", figures, command).ok().json();
        String[] peakAndSeconds = Files.readString(figures).trim().split(" ");
        Check.equal(0, summary.get("firstOffset").asInt(), "first offset");
        System.out.printf("%s: %.0f MB fetched in %s s, peak resident memory %.1f MB%n",
            label, summary.get("fetchedBytes").asLong() / 1e6, peakAndSeconds[1], Long.parseLong(peakAndSeconds[0]) * 1024 / 1e6);
    }

    /** With the JVM options of kafka-run-class.sh, and not the harness's, which are tuned to start fast. */
    private static String kafkaTool() {
        return "'" + Path.of(System.getProperty("java.home"), "bin", "java") + "' -Xmx256M -server -XX:+UseG1GC -classpath '" + Jvm.jars() + "' "
            + Tool.METADATA_QUORUM.mainClass();
    }
}
