package rescue;

import harness.Check;
import harness.Command;
import harness.Jvm;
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
        String java = Jvm.command(List.of()).stream().map(word -> "'" + word + "'").collect(Collectors.joining(" "));
        Path tool = Files.writeString(bin.resolve("kafka-metadata-quorum.sh"),
            "#!/bin/sh\nexec " + java + " " + Tool.METADATA_QUORUM.mainClass() + " \"$@\"\n");
        Files.setPosixFilePermissions(tool, PosixFilePermissions.fromString("rwxr-xr-x"));
        set("PATH", bin + ":" + System.getenv("PATH"));
        set("COPIES", Files.createDirectories(scope.dir().resolve("copies"))).set("NEW", scope.dir().resolve("recovered"));
    }

    public Runbook set(String name, Object value) {
        variables.put(name, value.toString());
        return this;
    }

    /** Makes the next steps run as on this node's machine. */
    public Runbook on(Node node) throws IOException {
        return set("DIR", node.dir()).set("CONFIG", node.config()).set("NAME", "node-" + node.id());
    }

    public Runbook voters(List<Node> voters) {
        return set("VOTER_DIRS", voters.stream().map(node -> node.dir().toString()).collect(Collectors.joining(" ")));
    }

    public Result run(String step) throws Exception {
        return attempt(step).expectExit(0);
    }

    public Result attempt(String step) throws Exception {
        Pattern block = Pattern.compile("<!-- step: " + step + " -->\n```sh\n(.*?)```", Pattern.DOTALL);
        Matcher found = block.matcher(Files.readString(Scope.ROOT.resolve("docs/recovery.md")));
        Check.that(found.find(), "docs/recovery.md has no step " + step);
        Command command = scope.command("sh", "-euc", found.group(1));
        variables.forEach(command::env);
        return command.run();
    }
}
