package harness;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;

/** Assertions. The wanted value, which is Kafka's, comes first. */
public final class Check {
    /** How long anything may take. It is generous because CI machines are slow and shared. */
    public static final Duration PATIENCE = Duration.ofSeconds(Long.parseLong(System.getenv().getOrDefault("INTEROP_PATIENCE", "180")));

    private static final int TAIL_CHARS = 4000;
    private static final long POLL_MS = 100;

    private Check() { }

    public static void that(boolean holds, String complaint) {
        if (!holds) {
            throw new AssertionError(complaint);
        }
    }

    public static void equal(Object wanted, Object got, String what) {
        if (!Objects.equals(wanted, got)) {
            throw new AssertionError(what + "\n  wanted " + tail(String.valueOf(wanted)) + "\n  got    " + tail(String.valueOf(got)));
        }
    }

    /** Names the first item that differs. */
    public static void sameItems(List<?> wanted, List<?> got, String what) {
        for (int index = 0; index < Math.max(wanted.size(), got.size()); index++) {
            equal(index < wanted.size() ? wanted.get(index) : "<nothing>", index < got.size() ? got.get(index) : "<nothing>",
                what + ", item " + (index + 1));
        }
    }

    /** Names the first line that differs. */
    public static void sameText(String wanted, String got, String what) {
        sameItems(List.of(wanted.split("\n", -1)), List.of(got.split("\n", -1)), what);
    }

    public static void contains(String text, String part) {
        that(text.contains(part), "\"" + part + "\" is not in:\n" + tail(text));
    }

    /** Polls until the condition holds. An exception counts as "not yet". */
    public static void eventually(String what, Callable<Boolean> condition) throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        Exception last = null;
        while (System.nanoTime() - deadline < 0) {
            try {
                if (condition.call()) {
                    return;
                }
            } catch (Exception notYet) {
                last = notYet;
            }
            Thread.sleep(POLL_MS);
        }
        throw new AssertionError("waited " + PATIENCE.toSeconds() + " s for " + what, last);
    }

    static String tail(String text) {
        return text.length() <= TAIL_CHARS ? text : "..." + text.substring(text.length() - TAIL_CHARS);
    }
}
