package harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Child JVMs that start fast and do not outlive the harness. */
public final class Jvm {
    private static final Path CACHE = Path.of(System.getProperty("interop.cache"));
    private static final Path ARCHIVE = CACHE.resolve("classes.jsa");
    private static final List<String> JAVA = List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xlog:disable", "-Dfile.encoding=UTF-8");
    private static final String LOG_INFO = "-Dorg.slf4j.simpleLogger.defaultLogLevel=info";

    private Jvm() { }

    /** A command line up to, but without, the main class. */
    public static List<String> command(List<String> options) {
        List<String> words = new ArrayList<>(JAVA);
        words.addAll(List.of("-XX:SharedArchiveFile=" + ARCHIVE, "-classpath", System.getProperty("java.class.path")));
        words.addAll(options);
        return words;
    }

    /** One of the newest release's tools, whichever release is under test. */
    public static Command newestTool(Scope scope, Tool tool, Object... arguments) throws Exception {
        String classpath = scope.command(Scope.ROOT.resolve("tests/interop/classpath"), "newest").ok().stdout().strip();
        return scope.command(JAVA, "-classpath", classpath, tool.newestMainClass(), Arrays.asList(arguments));
    }

    /** A server that logs at info level to its stderr, and halts if the harness dies. */
    public static Command server(Scope scope, String mainClass, Object... arguments) {
        return scope.command(command(List.of(LOG_INFO)), Tethered.class.getName(), mainClass, Arrays.asList(arguments)).keepStdinOpen();
    }

    /** Kafka's part of the classpath, without the harness's folders. */
    public static String jars() {
        return String.join(File.pathSeparator, Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> entry.endsWith(".jar")).toList());
    }

    /** Once for each release, records the classes that a node loads. Later starts map them and are faster. */
    static void archiveClasses(Scope scope) throws Exception {
        if (Files.exists(ARCHIVE)) {
            return;
        }
        Cluster cluster = scope.cluster(Cluster.Quorum.STATIC);
        Node node = cluster.combined(1);
        cluster.format();
        Path partial = CACHE.resolve("classes-" + ProcessHandle.current().pid() + ".jsa");
        // An archive serves any classpath that begins with its own, which may hold only jars.
        Child child = scope.command(JAVA, "-XX:ArchiveClassesAtExit=" + partial, LOG_INFO, "-classpath", jars(), "kafka.Kafka", node.config()).start();
        Check.eventually("a node to start", () -> !child.isAlive() || child.stderr().contains(Node.STARTED));
        child.stop();
        Check.that(Files.exists(partial), "the JVM wrote no class-data archive:\n" + child.stderr());
        Files.move(partial, ARCHIVE, StandardCopyOption.ATOMIC_MOVE);
    }
}
