package suites;

import harness.Check;
import harness.Dirs;
import harness.Result;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import rescue.Runbook;

/**
 * strace kills an edit, or fills its disk, at each system call that writes. Every node must be left old or new. Kafka
 * takes no part in this, so the older releases leave it out.
 */
@Runs(tier = Tier.FULL, since = "4.4")
public final class Crashes implements Suite {
    private static final String CALLS = "/^(openat|write|fsync|f?chown|f?chmod(at)?|mkdir(at)?|link(at)?|rename(at2?)?|unlink(at)?|rmdir)$";
    private static final Pattern CALL = Pattern.compile("^(\\w+)\\((.*)");
    private static final String KILL = "signal=KILL";
    private static final String ROW = "{\"type\":\"Topic\",\"data\":{\"name\":\"added\"}}";
    private static final List<String> PRODUCE = List.of("produce", "node-1", "node-2", "--risk-fork", "--seed", "1", "--timestamp", "1");

    private record Step(String call, int nth) { }

    @Override
    public void run(Scope suite) {
        for (String fault : List.of(KILL, "error=ENOSPC")) {
            suite.test("produce on two voters, " + fault, test -> new Trial(test, PRODUCE, List.of("node-1", "node-2")).sweep(fault));
            suite.test("recover log, " + fault, test ->
                new Trial(test, List.of("recover", "log", "node-1", "--cut-at", "5", "--accept-loss"), List.of("node-1")).sweep(fault));
            suite.test("recover undo, " + fault, test ->
                new Trial(test, List.of("recover", "undo", "node-1"), List.of("node-1", "node-2")).after(PRODUCE).sweep(fault));
            suite.test("recover quorum, " + fault, test -> new Trial(test,
                List.of("recover", "quorum", "node-1", "--config", "node-1.properties", "--into", "new"), List.of("new")).sweep(fault));
        }
    }

    private static final class Trial {
        private final Scope test;
        private final List<String> command;
        private final List<String> nodes;
        private final Path work;
        private final Path start;

        Trial(Scope test, List<String> command, List<String> nodes) throws Exception {
            this.test = test;
            this.command = command;
            this.nodes = nodes;
            work = test.dir().resolve("work");
            start = test.dir().resolve("start");
            Dirs.copy(Scope.ROOT.resolve("fixtures/diverged"), work);
            test.kraftlog("recover", "log", "node-1", "--from-copy", "node-2", "--apply").in(work).ok();
        }

        Trial after(List<String> earlier) throws Exception {
            test.kraftlog(earlier, "--apply").in(work).stdin(ROW).ok();
            return this;
        }

        void sweep(String fault) throws Exception {
            Dirs.copy(work, start);
            Runbook runbook = new Runbook(test).set("DIR", work.resolve(nodes.get(0)));
            List<Object> before = contents();
            trace("trace=" + CALLS).expectExit(0);
            List<Step> steps = writingSteps();
            List<Object> after = contents();
            Set<List<Object>> outcomes = new HashSet<>();
            for (Step step : steps) {
                Dirs.delete(work);
                Dirs.copy(start, work);
                Result result = trace("inject=" + step.call() + ":" + fault + ":when=" + step.nth());
                List<Object> left = contents();
                outcomes.add(left);
                for (int index = 0; index < nodes.size(); index++) {
                    Check.that(List.of(before.get(index), after.get(index)).contains(left.get(index)), nodes.get(index) + " is neither old nor new at " + step);
                }
                Check.that(result.exit() != 0 || left.equals(after), "it claimed success at " + step);
                Check.that(!result.stderr().contains("no node was changed") || left.equals(before), "it denied a change at " + step);
                if (left.equals(before) || !left.equals(after) && !command.equals(PRODUCE)) {
                    test.kraftlog(command, "--apply").in(work).stdin(ROW).ok();
                } else if (!left.equals(after)) {
                    Check.contains(test.kraftlog(command).in(work).stdin(ROW).run().expectExit(2).stderr(), "was interrupted");
                    runbook.run("finish");
                }
                Check.equal(after, contents(), "the nodes after going on from " + step);
            }
            // An edit can take its last step back when a write fails, but not when it is killed.
            if (fault.equals(KILL)) {
                Check.equal(nodes.size() + 1, outcomes.size(), "the outcomes of " + steps.size() + " faults");
            }
            Check.that(outcomes.contains(before), "none of " + steps.size() + " faults stopped the edit");
        }

        private Result trace(String expression) throws Exception {
            return test.command("strace", "-o", test.dir().resolve("trace"), "-e", expression, Scope.BINARY, command, "--apply").in(work).stdin(ROW).run();
        }

        /** strace counts each system call by itself, so those that only read or print still take a number. */
        private List<Step> writingSteps() throws Exception {
            Map<String, Integer> counts = new HashMap<>();
            List<Step> steps = new ArrayList<>();
            for (String line : Files.readAllLines(test.dir().resolve("trace"))) {
                Matcher call = CALL.matcher(line);
                if (call.find()) {
                    Step step = new Step(call.group(1), counts.merge(call.group(1), 1, Integer::sum));
                    if (step.call().equals("openat") ? line.contains("O_CREAT") : !line.startsWith("write(2,")) {
                        steps.add(step);
                    }
                }
            }
            return steps;
        }

        /** Each node's log files. The Voters record of a new directory has the time in it, so there only sizes count. */
        private List<Object> contents() throws Exception {
            List<Object> all = new ArrayList<>();
            for (String node : nodes) {
                Map<String, Integer> files = new TreeMap<>();
                Path folder = work.resolve(node).resolve("__cluster_metadata-0");
                if (Files.exists(work.resolve(node))) {
                    for (Path file : Stream.concat(Dirs.list(folder, "").stream(), Stream.of(folder.resolveSibling("meta.properties"))).toList()) {
                        byte[] bytes = Files.readAllBytes(file);
                        files.put(file.getFileName().toString(), node.equals("new") ? bytes.length : Arrays.hashCode(bytes));
                    }
                }
                all.add(files);
            }
            return all;
        }
    }
}
