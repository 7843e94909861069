package harness;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** The entry point of servers, which must end even if the harness is killed outright. */
public final class Tethered {
    private Tethered() { }

    /** Runs the main class named first until the harness's end of stdin closes. */
    public static void main(String[] words) throws ReflectiveOperationException {
        Thread watchdog = new Thread(() -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException closed) {
                // The harness is gone just the same.
            }
            Runtime.getRuntime().halt(1);
        });
        watchdog.setDaemon(true);
        watchdog.start();
        Class.forName(words[0]).getMethod("main", String[].class).invoke(null, (Object) Arrays.copyOfRange(words, 1, words.length));
    }
}
