package harness;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A program about to be run, by default in its scope's directory and with empty input. */
public final class Command {
    private final Scope scope;
    private final ProcessBuilder builder;
    private byte[] input = new byte[0];

    Command(Scope scope, Object... words) {
        this.scope = scope;
        builder = new ProcessBuilder(flatten(words)).directory(scope.dir().toFile());
        builder.environment().remove("KRAFTLOG_SOURCE");
        builder.environment().put("LC_ALL", "C.UTF-8");
    }

    public Command in(Path directory) {
        builder.directory(directory.toFile());
        return this;
    }

    public Command env(String name, String value) {
        builder.environment().put(name, value);
        return this;
    }

    public Command stdin(String text) {
        input = text.getBytes(StandardCharsets.UTF_8);
        return this;
    }

    Command keepStdinOpen() {
        input = null;
        return this;
    }

    /** Starts it in the background. It is killed when the scope ends. */
    public Child start() throws IOException {
        Path files = Files.createDirectories(scope.unusedPath("process"));
        if (input != null) {
            builder.redirectInput(Files.write(files.resolve("stdin"), input).toFile());
        }
        builder.redirectOutput(files.resolve("stdout").toFile()).redirectError(files.resolve("stderr").toFile());
        String title = String.join(" ", builder.command()).replaceFirst("^\\S*java .* -classpath \\S+", "java");
        Files.writeString(files.resolve("command"), title + "\n");
        Child child = new Child(title, builder.start(), files);
        scope.own((AutoCloseable) child::kill);
        return child;
    }

    /** Runs it to its end, whatever its exit status. */
    public Result run() throws IOException, InterruptedException {
        return start().await(Check.PATIENCE);
    }

    /** Runs it to its end, and fails unless it exits 0. */
    public Result ok() throws IOException, InterruptedException {
        return run().expectExit(0);
    }

    static List<String> flatten(Object... words) {
        List<String> flat = new ArrayList<>();
        for (Object word : words) {
            if (word instanceof List<?> list) {
                flat.addAll(flatten(list.toArray()));
            } else if (word instanceof Object[] array) {
                flat.addAll(flatten(Arrays.asList(array)));
            } else {
                flat.add(word.toString());
            }
        }
        return flat;
    }
}
