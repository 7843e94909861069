package dumplog;

import harness.Check;
import harness.InProcess;
import harness.Jvm;
import harness.Kafka;
import harness.Result;
import harness.Scope;
import harness.Tool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Runs the newest kafka-dump-log and {@code kraftlog dump-log} with the same arguments. */
public final class Comparison {
    private static final String GAPS = "Non-consecutive offsets in ";

    private Comparison() { }

    /** The flag that names these files. */
    public static List<String> files(List<Path> files) {
        return List.of("--files", files.stream().map(Path::toString).collect(Collectors.joining(",")));
    }

    /** Fails unless status, standard output and findings are the same. Returns Kafka's. */
    public static Result same(Scope scope, Object... arguments) throws Exception {
        Result wanted = kafka(scope, arguments);
        Result got = scope.kraftlog("dump-log", arguments).run();
        String what = got.command() + "\n  Kafka said: " + wanted.stderr().strip() + "\n  we said:    " + got.stderr().strip() + "\n  ";
        if (!Arrays.equals(wanted.stdoutBytes(), got.stdoutBytes())) {
            Check.sameText(wanted.stdout(), got.stdout(), what + "standard output");
            throw new AssertionError(what + "standard output differs in bytes that are not UTF-8");
        }
        Check.equal(wanted.exit(), got.exit(), what + "exit status");
        if (wanted.exit() == 0) {
            Check.sameItems(findings(wanted.stderr()), findings(got.stderr()), what + "findings");
        } else {
            Check.contains(got.stderr(), "error: ");
        }
        return wanted;
    }

    public static Result kafka(Scope scope, Object... arguments) throws Exception {
        return Kafka.IS_NEWEST ? InProcess.run(Tool.DUMP_LOG, arguments) : Jvm.newestTool(scope, Tool.DUMP_LOG, arguments).run();
    }

    /** Kafka reports files in hash order, and its words for a malformed producer snapshot are its decoder's. A JVM adds notes. */
    private static List<String> findings(String stderr) {
        return withoutFalseGaps(stderr).stream().filter(line -> !line.matches("(?i)(warning: |picked up ).*|"))
            .map(line -> line.replaceFirst("^(Snapshot failed schema validation).*", "$1")).sorted().toList();
    }

    /** Kafka says that -1 is followed by a file's first offset, unless that is 0. */
    private static List<String> withoutFalseGaps(String stderr) {
        List<String> lines = new ArrayList<>(stderr.lines().filter(line -> !line.startsWith("  -1 is followed by ")).toList());
        for (int index = lines.size() - 1; index >= 0; index--) {
            if (lines.get(index).startsWith(GAPS) && (index + 1 == lines.size() || lines.get(index + 1).startsWith(GAPS))) {
                lines.remove(index);
            }
        }
        return lines;
    }
}
