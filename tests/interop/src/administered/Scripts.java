package administered;

import harness.Check;
import harness.InProcess;
import harness.Jvm;
import harness.Scope;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Runs an exported script in bash. */
public final class Scripts {
    private static final Map<String, Tool> TOOLS = Map.of("kafka-topics.sh", Tool.TOPICS, "kafka-configs.sh", Tool.CONFIGS,
        "kafka-acls.sh", Tool.ACLS, "kafka-reassign-partitions.sh", Tool.REASSIGN_PARTITIONS);
    /** Notes a call as its tool, its standard input and its arguments, and ends it with an empty field. */
    private static final String NOTE_THE_CALL = "{ printf '%s\\0<' \"${0##*/}\"; cat; printf '\\0'; printf '%s\\0' \"$@\" ''; } >>calls";

    private Scripts() { }

    /** Bash only notes the calls, which Kafka's tools then make inside this JVM. Returns how many there were. */
    public static int run(Scope test, String script, Site site) throws Exception {
        Path dir = bash(test, script, site, tool -> NOTE_THE_CALL);
        String[] calls = Files.readString(dir.resolve("calls")).split("\0\0");
        for (String call : calls) {
            List<String> fields = List.of(call.split("\0"));
            Path input = Files.writeString(dir.resolve("input"), fields.get(1).substring(1));
            List<String> arguments = new ArrayList<>(fields.subList(2, fields.size()));
            arguments.replaceAll(word -> word.equals("/dev/stdin") ? input.toString() : word);
            InProcess.run(TOOLS.get(fields.get(0)), arguments).expectExit(0);
            // A JVM's start would take longer than this.
            site.awaitAgreement();
        }
        return calls.length;
    }

    /** Each call starts a JVM, as Kafka's own scripts do. */
    public static void runInNewJvms(Scope test, String script, Site site) throws Exception {
        String java = Jvm.command(List.of()).stream().map(word -> "'" + word + "'").collect(Collectors.joining(" "));
        bash(test, script, site, tool -> "exec " + java + " " + tool.mainClass() + " \"$@\"");
    }

    private static Path bash(Scope test, String script, Site site, Function<Tool, String> bodyOfTool) throws Exception {
        Path dir = Files.createTempDirectory(test.dir(), "script");
        for (Map.Entry<String, Tool> tool : TOOLS.entrySet()) {
            Path file = Files.writeString(dir.resolve(tool.getKey()), "#!/bin/sh\n" + bodyOfTool.apply(tool.getValue()) + "\n");
            Check.that(file.toFile().setExecutable(true), "cannot make " + file + " executable");
        }
        test.command("bash", Files.writeString(dir.resolve("script.sh"), script), "--bootstrap-server", site.address())
            .in(dir).env("PATH", dir + ":" + System.getenv("PATH")).env("LC_ALL", "C").ok();
        return dir;
    }
}
