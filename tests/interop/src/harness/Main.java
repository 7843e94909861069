package harness;

import java.nio.file.Files;
import java.nio.file.Path;

/** Runs the named suites and prints the closing line. */
public final class Main {
    private Main() { }

    public static void main(String[] suites) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(
            () -> ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly)));
        Path work = Files.createTempDirectory("kraftlog-interop-");
        Scope.Tally tally = new Scope.Tally();
        System.out.printf("Kafka %s, seed %d%n", Kafka.VERSION, Scope.SEED);
        for (String name : suites) {
            Scope.runSuite(name, work.resolve(name), tally,
                scope -> ((Suite) Class.forName("suites." + name).getConstructor().newInstance()).run(scope));
        }
        if (tally.failed.size() > 0 || System.getenv("INTEROP_KEEP") != null) {
            System.out.println("Directories and logs are kept in " + work);
        } else {
            Dirs.delete(work);
        }
        tally.failed.forEach(name -> System.out.println("failed: " + name));
        boolean isEmpty = tally.passed.get() + tally.failed.size() == 0;
        if (isEmpty) {
            System.err.println("interop: no case ran; check INTEROP_ONLY, and that the suites apply to this release");
        }
        System.out.printf("%d passed, %d failed%n", tally.passed.get(), tally.failed.size());
        System.exit(isEmpty ? 2 : tally.failed.size() > 0 ? 1 : 0);
    }
}
