package harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Free ports on the loopback interface. */
public final class Ports {
    public static final String HOST = "127.0.0.1";

    // Below the ephemeral range, so that no outgoing connection takes a port while its node is down.
    private static final int FIRST = 10_000;
    private static final int END = 24_000;
    private static final Set<Integer> TRIED = new HashSet<>();

    private Ports() { }

    /** A port that is free now and that this run has not handed out. */
    public static synchronized int free() {
        while (TRIED.size() < END - FIRST) {
            int port = ThreadLocalRandom.current().nextInt(FIRST, END);
            if (TRIED.add(port) && isFree(port)) {
                return port;
            }
        }
        throw new IllegalStateException("no free port on " + HOST);
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getByName(HOST))) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
