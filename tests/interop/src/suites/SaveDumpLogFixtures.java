package suites;

import dumplog.Comparison;
import dumplog.RemoteRecords;
import dumplog.Samples;
import dumplog.Traffic;
import harness.Dirs;
import harness.Node;
import harness.Result;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/** Rewrites {@code fixtures/dump-log}: small files of every kind, and what kafka-dump-log prints for them. */
@Runs(tier = Tier.MANUAL, since = "4.4")
public final class SaveDumpLogFixtures implements Suite {
    private static final Path FILES = Scope.ROOT.resolve("fixtures/dump-log/files");
    private static final Path EXPECTED = FILES.resolveSibling("expected");

    @Override
    public void run(Scope suite) {
        suite.test("broker", SaveDumpLogFixtures::saveBroker);
        suite.test("samples", test -> saveSamples());
        suite.test("answers", SaveDumpLogFixtures::saveAnswers);
    }

    private static void saveBroker(Scope test) throws Exception {
        Node node = Traffic.run(test);
        node.stop();
        for (String partition : List.of(Traffic.DATA, Traffic.OFFSETS, Traffic.TRANSACTIONS)) {
            Path folder = emptied(FILES.resolve(partition));
            for (Path file : Dirs.list(node.dir().resolve(partition), partition.equals(Traffic.DATA) ? "" : ".log")) {
                Files.copy(file, folder.resolve(file.getFileName()));
            }
        }
    }

    private static void saveSamples() throws IOException {
        Samples legacy = new Samples(Scope.SEED);
        Samples.LEGACY_CODECS.forEach(codec -> legacy.messages(0, codec).messages(1, codec));
        legacy.write(emptied(FILES.resolve("legacy-0")));
        new Samples(Scope.SEED).messages(2, "none").transactions().write(emptied(FILES.resolve("compacted-0")));
        Samples groups = new Samples(Scope.SEED).consumers(0);
        Arrays.stream(Samples.GROUP_RECORDS.getEnumConstants()).forEach(type -> groups.coordinatorRecords(type, 0));
        groups.write(emptied(FILES.resolve("group-records-0")));
        Samples shares = new Samples(Scope.SEED);
        Arrays.stream(Samples.SHARE_RECORDS.getEnumConstants()).forEach(type -> shares.coordinatorRecords(type, 2));
        shares.write(emptied(FILES.resolve("share-records-0")));
        RemoteRecords remote = new RemoteRecords(Scope.SEED);
        new Samples(Scope.SEED).values(remote.sound(4)).values(remote.unchecked(3)).write(emptied(FILES.resolve("remote-records-0")));
        Path offsets = Dirs.list(FILES.resolve(Traffic.OFFSETS), ".log").get(0);
        new Samples(Scope.SEED).mangledRecords(offsets, 2).write(emptied(FILES.resolve("mangled-groups-0")));

        saveDamaged("torn-0", bytes -> Arrays.copyOf(bytes, 400));
        saveDamaged("zeroed-0", bytes -> Arrays.copyOf(bytes, bytes.length + 64));
        saveDamaged("flipped-0", bytes -> {
            bytes[80] ^= 1;
            return bytes;
        });
    }

    private static void saveDamaged(String name, UnaryOperator<byte[]> damage) throws IOException {
        Path sound = Dirs.list(FILES.resolve(Traffic.DATA), ".log").get(0);
        Files.write(emptied(FILES.resolve(name)).resolve(sound.getFileName()), damage.apply(Files.readAllBytes(sound)));
    }

    private static void saveAnswers(Scope test) throws Exception {
        emptied(EXPECTED);
        answer(test, "batches", Traffic.DATA, "");
        answer(test, "deep-iteration", Traffic.DATA, ".log", "--deep-iteration", "--max-bytes", "500");
        answer(test, "print-data-log", Traffic.DATA, ".log", "--print-data-log");
        answer(test, "skip-record-metadata", Traffic.DATA, ".log", "--print-data-log", "--skip-record-metadata");
        answer(test, "verify-index-only", Traffic.DATA, "index", "--verify-index-only");
        answer(test, "index-sanity-check", Traffic.DATA, "index", "--index-sanity-check");
        answer(test, "max-message-size", Traffic.DATA, ".index", "--max-message-size", "70");
        answer(test, "offsets", Traffic.OFFSETS, ".log", "--offsets-decoder");
        answer(test, "transactions", Traffic.TRANSACTIONS, ".log", "--transaction-log-decoder");
        answer(test, "group-records", "group-records-0", ".log", "--offsets-decoder", "--skip-record-metadata");
        answer(test, "share-records", "share-records-0", ".log", "--share-group-state-decoder");
        answer(test, "remote-records", "remote-records-0", ".log", "--remote-log-metadata-decoder", "--skip-record-metadata");
        answer(test, "mangled-groups", "mangled-groups-0", ".log", "--offsets-decoder", "--skip-record-metadata");
        for (String name : List.of("legacy", "compacted", "torn", "zeroed", "flipped")) {
            answer(test, name, name + "-0", ".log", "--print-data-log");
        }
    }

    /** The arguments, the exit status and the output, with paths relative to the fixture. */
    private static void answer(Scope test, String name, String folder, String suffix, String... flags) throws Exception {
        List<String> files = Comparison.files(Dirs.list(FILES.resolve(folder), suffix));
        Result result = Comparison.kafka(test, flags, files);
        String text = (String.join(" ", flags) + " " + String.join(" ", files)).strip() + "\nexit " + result.exit() + "\n" + result.stdout();
        Files.writeString(EXPECTED.resolve(name + ".txt"), text.replace(FILES + "/", ""));
    }

    private static Path emptied(Path folder) throws IOException {
        Dirs.delete(folder);
        return Files.createDirectories(folder);
    }
}
