package suites;

import dumplog.Comparison;
import dumplog.Damage;
import dumplog.Samples;
import harness.Check;
import harness.Dirs;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** On randomly damaged files and records, {@code dump-log} prints what kafka-dump-log prints and stops where it stops. */
@Runs(tier = Tier.QUICK, since = "4.4")
public final class DumpLogDamage implements Suite {
    private static final Path FILES = Scope.ROOT.resolve("fixtures/dump-log/files");
    private static final Path METADATA = Scope.ROOT.resolve("fixtures/kafka-4.4/node-1/__cluster_metadata-0");
    private static final int COPIES = Integer.parseInt(System.getenv().getOrDefault("INTEROP_DAMAGED_COPIES", "40"));

    @Override
    public void run(Scope suite) throws Exception {
        for (int magic : List.of(0, 1, 2)) {
            for (String codec : magic == 2 ? Samples.CODECS : Samples.LEGACY_CODECS) {
                suite.test("magic " + magic + ", " + codec, test -> {
                    Path segment = new Samples(Scope.SEED).messages(magic, codec).write(test.dir());
                    damage(test, segment, "--print-data-log", "--files", segment);
                });
            }
        }
        suite.test("transaction markers", test -> {
            Path segment = new Samples(Scope.SEED).transactions().write(test.dir());
            damage(test, segment, "--print-data-log", "--files", segment);
        });
        suite.test("a checkpoint", test -> {
            Path checkpoint = first(Dirs.copy(METADATA, test.dir().resolve("copy")), ".checkpoint");
            damage(test, checkpoint, "--cluster-metadata-decoder", "--files", checkpoint);
        });
        for (String suffix : List.of(".index", ".timeindex", ".txnindex", ".snapshot")) {
            partition(suite, suffix, suffix, "--deep-iteration");
        }
        partition(suite, ".index", ".index", "--index-sanity-check");
        partition(suite, ".timeindex", ".timeindex", "--index-sanity-check");
        partition(suite, ".index", ".timeindex", "--verify-index-only");
        partition(suite, ".log", ".index", "--deep-iteration");
        partition(suite, ".log", ".timeindex", "--deep-iteration");

        records(suite, "--cluster-metadata-decoder", Scope.ROOT.resolve("fixtures/vectors"));
        records(suite, "--offsets-decoder", FILES.resolve("group-records-0"));
        records(suite, "--offsets-decoder", FILES.resolve("__consumer_offsets-0"));
        records(suite, "--transaction-log-decoder", FILES.resolve("__transaction_state-0"));
        records(suite, "--share-group-state-decoder", FILES.resolve("share-records-0"));
        records(suite, "--remote-log-metadata-decoder", FILES.resolve("remote-records-0"));
    }

    private static void partition(Scope suite, String damaged, String printed, String flag) {
        suite.test("a " + printed + " with " + flag + ", after damage to the " + damaged, test -> {
            Path copy = Dirs.copy(FILES.resolve("orders-0"), test.dir().resolve("copy"));
            damage(test, first(copy, damaged), flag, "--files", first(copy, printed));
        });
    }

    /** The batches around these records are sound. */
    private static void records(Scope suite, String flag, Path folder) {
        suite.test("the records of " + folder.getFileName(), test -> {
            Path segment = new Samples(Scope.SEED).mangledRecords(first(folder, ".log"), COPIES).write(test.dir());
            Check.contains(Comparison.same(test, flag, "--files", segment).expectExit(0).stdout(), ", skipping. ");
        });
    }

    private static void damage(Scope test, Path file, Object... arguments) throws Exception {
        byte[] sound = Files.readAllBytes(file);
        Random random = new Random(Scope.SEED);
        List<String> differences = new ArrayList<>();
        for (int copy = 0; copy < COPIES; copy++) {
            Files.write(file, Damage.anywhere(sound, random));
            try {
                // Kafka allocates what a damaged length asks for, so its output can depend on its heap.
                if (!Comparison.kafka(test, arguments).stderr().contains("OutOfMemoryError")) {
                    Comparison.same(test, arguments);
                }
            } catch (AssertionError difference) {
                differences.add(Files.copy(file, test.dir().resolve("damaged-" + copy)).getFileName() + ": " + difference.getMessage());
            }
        }
        Check.that(differences.isEmpty(), differences.size() + " of " + COPIES + " copies differ:\n" + String.join("\n", differences));
    }

    private static Path first(Path folder, String suffix) throws Exception {
        return Dirs.list(folder, suffix).get(0);
    }
}
