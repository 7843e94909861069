package harness;

import java.util.Arrays;
import java.util.Optional;

/** The Kafka release on the classpath. */
public final class Kafka {
    /** For example "3.9.2". */
    public static final String VERSION = System.getProperty("interop.release");
    /** For example "3.9". */
    public static final String LINE = VERSION.replaceFirst("^(\\d+\\.\\d+).*", "$1");

    /** Whether no release in {@code versions} is later. The drop-ins follow that one's tools. */
    public static final boolean IS_NEWEST = atLeast(System.getProperty("interop.newest").replaceFirst("\\.\\d+$", ""));

    private Kafka() { }

    public static boolean atLeast(String line) {
        return Arrays.compare(numbers(LINE), numbers(line)) >= 0;
    }

    /** The first of these classes that this release has, as classes move between releases. */
    public static Class<?> firstClass(String... names) {
        return Arrays.stream(names).map(Kafka::findClass).flatMap(Optional::stream).findFirst()
            .orElseThrow(() -> new IllegalStateException("Kafka " + VERSION + " has none of " + Arrays.toString(names)));
    }

    public static Optional<Class<?>> findClass(String name) {
        try {
            return Optional.of(Class.forName(name, false, Kafka.class.getClassLoader()));
        } catch (ClassNotFoundException absent) {
            return Optional.empty();
        }
    }

    private static int[] numbers(String line) {
        return Arrays.stream(line.split("\\.")).mapToInt(Integer::parseInt).toArray();
    }
}
