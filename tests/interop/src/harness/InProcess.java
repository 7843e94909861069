package harness;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Runs one of Kafka's tools in this JVM, for suites that call it hundreds of times. Paths must be absolute. */
public final class InProcess {
    /** Unwinds a tool that asked to exit. */
    private static final class Exited extends Error {
        private static final long serialVersionUID = 1;
        private final int status;

        Exited(int status) {
            this.status = status;
        }
    }

    private InProcess() { }

    /** As for a JVM, an uncaught exception means status 1. It is named on the last line of standard error. */
    public static synchronized Result run(Tool tool, Object... arguments) throws ReflectiveOperationException {
        List<String> words = Command.flatten(arguments);
        Class<?> exit = Kafka.firstClass("org.apache.kafka.common.utils.internals.Exit", "org.apache.kafka.common.utils.Exit");
        Class<?> procedure = Class.forName(exit.getName() + "$Procedure");
        // A tool may catch the first exit as a failure, and exit again.
        List<Integer> statuses = new ArrayList<>();
        exit.getMethod("setExitProcedure", procedure).invoke(null, Proxy.newProxyInstance(
            procedure.getClassLoader(), new Class<?>[] {procedure}, (proxy, method, given) -> {
                statuses.add((Integer) given[0]);
                throw new Exited(statuses.get(0));
            }));
        ByteArrayOutputStream stdout = new ByteArrayOutputStream();
        ByteArrayOutputStream stderr = new ByteArrayOutputStream();
        PrintStream realOut = System.out;
        PrintStream realErr = System.err;
        int status = 0;
        try {
            System.setOut(new PrintStream(stdout, true, StandardCharsets.UTF_8));
            System.setErr(new PrintStream(stderr, true, StandardCharsets.UTF_8));
            Class.forName(tool.mainClass()).getMethod("main", String[].class).invoke(null, (Object) words.toArray(String[]::new));
        } catch (InvocationTargetException thrown) {
            status = thrown.getCause() instanceof Exited exited ? exited.status : 1;
            if (!(thrown.getCause() instanceof Exited)) {
                System.err.println(thrown.getCause());
            }
        } finally {
            System.setOut(realOut);
            System.setErr(realErr);
            exit.getMethod("resetExitProcedure").invoke(null);
        }
        return new Result(tool + " " + String.join(" ", words), status, stdout.toByteArray(), stderr.toString(StandardCharsets.UTF_8));
    }
}
