package formatting;

import harness.Check;
import harness.Dirs;
import harness.InProcess;
import harness.Kafka;
import harness.Result;
import harness.Scope;
import harness.Tool;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * One command, run by kafka-storage and then by {@code kraftlog storage} on the same paths.
 * In settings and arguments, ROOT stands for the folder of the disks and CONFIG for the configuration.
 */
public final class Trial {
    /** Settings for a node of each kind. No process ever listens on these addresses. */
    public static final String CONTROLLER = "process.roles=controller listeners=CONTROLLER://127.0.0.1:9093";
    public static final String BROKER = "process.roles=broker listeners=PLAINTEXT://127.0.0.1:9092 node.id=11";
    public static final String COMBINED = "process.roles=broker,controller listeners=PLAINTEXT://127.0.0.1:9092,CONTROLLER://127.0.0.1:9093";
    public static final String STATIC = " controller.quorum.voters=1@127.0.0.1:9093 ";
    public static final String DYNAMIC = " controller.quorum.bootstrap.servers=127.0.0.1:9093 ";

    private static final String COMMON = "node.id=1 controller.listener.names=CONTROLLER log.dirs=ROOT/a ";
    private static final Pattern ID = Pattern.compile("(?<=directory\\.id=|DirectoryId\":\")[\\w-]{22}");

    private final Scope scope;
    private final Path root;
    private final Map<String, String> settings = new LinkedHashMap<>();
    private final Map<String, String> files = new LinkedHashMap<>();

    /** The settings are separated by spaces. A later one wins, and a key alone removes an earlier one. */
    public Trial(Scope scope, String settings) {
        this.scope = scope;
        root = scope.dir().resolve("disks");
        for (String setting : (COMMON + settings).replace("ROOT", root.toString()).split(" +")) {
            String[] parts = setting.split("=", 2);
            this.settings.compute(parts[0], (key, old) -> parts.length == 2 ? parts[1] : null);
        }
    }

    /** A file below ROOT that is there before the command runs. */
    public Trial given(String path, String text) {
        files.put(path, text);
        return this;
    }

    /** Both tools end with this status and leave the same; on the newest release they also print the same. */
    public void same(int exit, List<String> arguments) throws Exception {
        List<String> words = arguments.stream().map(word -> word.replace("CONFIG", config().toString()).replace("ROOT", root.toString())).toList();
        prepare();
        Result wanted = InProcess.run(Tool.STORAGE, words).expectExit(exit);
        List<String> left = meaning(words);
        prepare();
        Result got = scope.kraftlog("storage", words).run().expectExit(exit);
        Check.sameItems(left, meaning(words), "what is in the directories");
        if (Kafka.IS_NEWEST) {
            // Where Kafka prints its usage after a mistake, we leave standard output empty.
            String output = wanted.stdout().startsWith("usage:") ? "" : wanted.stdout();
            Check.sameText(output.replaceAll("(salt|storedKey|serverKey)=\\[[^]]*]", "$1=[redacted]"), got.stdout(), "standard output");
        }
    }

    /** The arguments are separated by spaces. */
    public void same(int exit, String arguments) throws Exception {
        same(exit, List.of(arguments.strip().split(" +")));
    }

    private Path config() {
        return scope.dir().resolve("server.properties");
    }

    private void prepare() throws IOException {
        Dirs.delete(root);
        Files.createDirectories(root);
        Files.write(config(), settings.entrySet().stream().map(Object::toString).toList(), StandardCharsets.ISO_8859_1);
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.createDirectories(root.resolve(file.getKey()).getParent());
            Files.writeString(root.resolve(file.getKey()), file.getValue());
        }
    }

    /** Random directory ids are numbered in the order in which they appear, so that it shows which are equal. */
    private List<String> meaning(List<String> arguments) throws IOException {
        String metadataDir = settings.getOrDefault("metadata.log.dir", settings.getOrDefault("log.dirs", settings.getOrDefault("log.dir", "")).split(",")[0]);
        List<String> facts = Meaning.of(root, Path.of(metadataDir), settings.getOrDefault("process.roles", "").contains("controller"));
        String chosen = arguments + " " + files;
        List<String> random = new ArrayList<>(facts.stream().flatMap(fact -> ID.matcher(fact).results()).map(MatchResult::group).distinct().toList());
        random.removeIf(chosen::contains);
        return facts.stream().map(fact -> ID.matcher(fact).replaceAll(id -> random.contains(id.group()) ? "random-" + random.indexOf(id.group()) : id.group()))
            .toList();
    }
}
