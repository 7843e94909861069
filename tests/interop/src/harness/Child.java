package harness;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A process that the harness started. Its output goes to files, which can be read while it runs. */
public final class Child {
    private final String title;
    private final Process process;
    private final Path files;

    Child(String title, Process process, Path files) {
        this.title = title;
        this.process = process;
        this.files = files;
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public long pid() {
        return process.pid();
    }

    public String stdout() throws IOException {
        return new String(Files.readAllBytes(files.resolve("stdout")), StandardCharsets.UTF_8);
    }

    public String stderr() throws IOException {
        return new String(Files.readAllBytes(files.resolve("stderr")), StandardCharsets.UTF_8);
    }

    public boolean endsWithin(Duration limit) throws InterruptedException {
        return process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Waits for its end. If that takes longer than the limit, kills it and fails. */
    public Result await(Duration limit) throws IOException, InterruptedException {
        if (!endsWithin(limit)) {
            kill();
            throw new AssertionError("still running after " + limit.toSeconds() + " s: " + title + "\n" + Check.tail(stderr()));
        }
        return new Result(title, process.exitValue(), Files.readAllBytes(files.resolve("stdout")), stderr());
    }

    /** Sends SIGTERM and waits. */
    public Result stop() throws IOException, InterruptedException {
        // Process.destroy would also close stdin, which makes a server halt.
        process.toHandle().destroy();
        return await(Check.PATIENCE);
    }

    /** Sends SIGKILL and waits. */
    public void kill() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    /** Sends a signal by name, such as "STOP" or "INT". */
    public void signal(String name) throws IOException, InterruptedException {
        Check.that(isAlive(), "cannot signal a process that has ended: " + title);
        Check.equal(0, new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid()).start().waitFor(), "exit status of kill");
    }
}
