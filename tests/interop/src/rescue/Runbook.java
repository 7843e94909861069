package rescue;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Command;
import harness.Jvm;
import harness.Kafka;
import harness.Node;
import harness.Result;
import harness.Scope;
import harness.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs the shell blocks of docs/recovery.md, so that what operators read is what is tested. */
public final class Runbook {
    private final Scope scope;
    private final Map<String, String> variables = new HashMap<>();

    public Runbook(Scope scope) throws IOException {
        this.scope = scope;
        Path bin = Files.createDirectories(scope.dir().resolve("bin"));
        Files.createSymbolicLink(bin.resolve("kraftlog"), Scope.BINARY);
        wrap(bin.resolve("kafka-metadata-quorum.sh"), Tool.METADATA_QUORUM);
        wrap(bin.resolve("kafka-consumer-groups.sh"), Tool.CONSUMER_GROUPS);
        set("PATH", bin + ":" + System.getenv("PATH"));
        Path copies = Files.createDirectories(scope.dir().resolve("copies"));
        set("COPIES", copies).set("SOURCES", copies + "/*.tar.gz");
        set("NEW", scope.dir().resolve("recovered")).set("VERSION", Kafka.LINE);
    }

    public Runbook set(String name, Object value) {
        variables.put(name, value.toString());
        return this;
    }

    /** Makes the next steps run as on this node's machine. */
    public Runbook on(Node node) throws IOException {
        return set("DIR", node.dir()).set("CONFIG", node.config()).set("NAME", "node-" + node.id());
    }

    /** Sets a variable to several paths, with spaces between them. */
    public Runbook list(String name, List<Path> paths) {
        return set(name, paths.stream().map(Path::toString).collect(Collectors.joining(" ")));
    }

    public Runbook voters(List<Node> voters) {
        return list("VOTER_DIRS", voters.stream().map(Node::dir).toList());
    }

    public Result run(String step) throws Exception {
        return attempt(step).expectExit(0);
    }

    public Result attempt(String step) throws Exception {
        return shell(block(step));
    }

    /** What a step of one command says that it will do, when it is run without {@code --apply}. */
    public JsonNode plan(String step) throws Exception {
        return shell(block(step).replace(" --apply", "").strip() + " -o json").expectExit(0).json();
    }

    private Result shell(String script) throws Exception {
        Command command = scope.command("sh", "-euxc", script);
        variables.forEach(command::env);
        return command.run();
    }

    private static String block(String step) throws IOException {
        Pattern block = Pattern.compile("<!-- step: " + step + " -->\n```sh\n(.*?)```", Pattern.DOTALL);
        Matcher found = block.matcher(Files.readString(Scope.ROOT.resolve("docs/recovery.md")));
        Check.that(found.find(), "docs/recovery.md has no step " + step);
        return found.group(1);
    }

    private static void wrap(Path script, Tool tool) throws IOException {
        String java = Jvm.command(List.of()).stream().map(word -> "'" + word + "'").collect(Collectors.joining(" "));
        Files.writeString(script, "#!/bin/sh\nexec " + java + " " + tool.mainClass() + " \"$@\"\n");
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
}
