package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** A suite or a case: a scratch directory, and the processes and clients that end with it. */
public final class Scope {
    /** The root of the repository. */
    public static final Path ROOT = Path.of(System.getProperty("interop.root"));
    /** The binary under test. */
    public static final Path BINARY = Path.of(System.getProperty("interop.binary")).toAbsolutePath();
    /** The seed for everything random. */
    public static final long SEED = Long.parseLong(System.getenv().getOrDefault("INTEROP_SEED", "1"));

    private static final Pattern ONLY = Pattern.compile(System.getenv().getOrDefault("INTEROP_ONLY", ""));

    /** The code of a case. */
    public interface Body {
        void run(Scope scope) throws Exception;
    }

    static final class Tally {
        final AtomicInteger passed = new AtomicInteger();
        final List<String> failed = new CopyOnWriteArrayList<>();
    }

    private final String name;
    private final Path dir;
    private final Tally tally;
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private int names;

    private Scope(String name, Path dir, Tally tally) {
        this.name = name;
        this.dir = dir;
        this.tally = tally;
    }

    static void runSuite(String name, Path dir, Tally tally, Body body) {
        new Scope(name, dir, tally).execute(body);
    }

    /** Runs one case in a scope of its own, and says whether it passed. A failure does not stop the suite. */
    public boolean test(String title, Body body) {
        String fullName = name + ": " + title;
        if (!ONLY.matcher(fullName).find()) {
            return false;
        }
        long start = System.nanoTime();
        boolean passed = new Scope(fullName, unusedPath("case"), tally).execute(body);
        if (passed) {
            tally.passed.incrementAndGet();
            System.out.printf("ok    %s (%.1f s)%n", fullName, (System.nanoTime() - start) / 1e9);
        }
        return passed;
    }

    public Path dir() {
        return dir;
    }

    /** Writes a file into the scratch directory. */
    public Path write(String file, String text) throws IOException {
        return Files.writeString(dir.resolve(file), text);
    }

    /** Closes the resource when this scope ends, the newest first. */
    public <T extends AutoCloseable> T own(T resource) {
        resources.push(resource);
        return resource;
    }

    /** A cluster without nodes, in a directory of its own. */
    public Cluster cluster(Cluster.Quorum quorum) throws IOException {
        return new Cluster(this, Files.createDirectories(unusedPath("cluster")), quorum);
    }

    /** Any program. Arguments are turned into text, and lists are spliced in. */
    public Command command(Object... words) {
        return new Command(this, words);
    }

    public Command kraftlog(Object... arguments) {
        Check.that(Files.isExecutable(BINARY), BINARY + " does not exist; run `cargo build --release` or set KRAFTLOG");
        return command(BINARY, Arrays.asList(arguments));
    }

    /** One of Kafka's tools, in a JVM of its own. */
    public Command tool(Tool tool, Object... arguments) {
        return command(Jvm.command(List.of()), tool.mainClass(), Arrays.asList(arguments));
    }

    synchronized Path unusedPath(String prefix) {
        return dir.resolve(prefix + "-" + ++names);
    }

    private boolean execute(Body body) {
        try {
            Files.createDirectories(dir);
            body.run(this);
            return true;
        } catch (Exception | AssertionError | LinkageError failure) {
            tally.failed.add(name);
            synchronized (System.out) {
                System.out.printf("FAIL  %s (in %s)%n", name, dir);
                failure.printStackTrace(System.out);
            }
            return false;
        } finally {
            closeResources();
        }
    }

    private void closeResources() {
        while (!resources.isEmpty()) {
            try {
                resources.pop().close();
            } catch (Exception failure) {
                System.out.printf("note  %s: could not clean up: %s%n", name, failure);
            }
        }
    }
}
