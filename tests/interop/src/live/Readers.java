package live;

import harness.Scope;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs every reading command on some directories, round after round, and keeps their complaints. */
public final class Readers {
    public static final List<List<String>> COMMANDS = List.of(
        List.of("status"), List.of("dump"), List.of("show", "records"), List.of("history", "configs"), List.of("check"));

    private final List<String> complaints = new CopyOnWriteArrayList<>();
    private final AtomicInteger rounds = new AtomicInteger();
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean stopping;

    public Readers(List<Path> dirs) {
        for (Path dir : dirs) {
            Thread thread = new Thread(() -> readUntilStopped(dir));
            thread.setDaemon(true);
            thread.start();
            threads.add(thread);
        }
    }

    public int rounds() {
        return rounds.get();
    }

    /** Ends the rounds, and returns each run that did not exit 0 or that reported an error. */
    public List<String> stop() throws InterruptedException {
        stopping = true;
        for (Thread thread : threads) {
            thread.join();
        }
        return complaints;
    }

    private void readUntilStopped(Path dir) {
        try {
            while (!stopping) {
                for (List<String> command : COMMANDS) {
                    read(command, dir);
                }
                rounds.incrementAndGet();
            }
        } catch (IOException | InterruptedException failure) {
            complaints.add(failure.toString());
        }
    }

    /** A scope is for one thread, so the processes are started here. */
    private void read(List<String> command, Path dir) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(Scope.BINARY.toString());
        builder.command().addAll(command);
        builder.command().add(dir.toString());
        if (command.get(0).equals("check")) {
            builder.redirectErrorStream(true);
        } else {
            builder.redirectOutput(ProcessBuilder.Redirect.DISCARD);
        }
        Process process = builder.start();
        String said = new String((builder.redirectErrorStream() ? process.getInputStream() : process.getErrorStream()).readAllBytes(),
            StandardCharsets.UTF_8);
        if (process.waitFor() != 0 || said.contains("error:") || said.contains("across a hole")) {
            complaints.add(command + " " + dir.getFileName() + " exited " + process.exitValue() + ": " + said);
        }
    }
}
