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
    private static final int LOWEST = 10_000;
    private static final int RANGE_SIZE = 7_000;
    private static final int RANGES = 3;
    // Runs that overlap take different ranges, since a port of a node that is down looks free.
    private static final ServerSocket CLAIM = claimRange();
    private static final int FIRST = CLAIM == null ? LOWEST : CLAIM.getLocalPort();
    private static final int END = FIRST + RANGE_SIZE;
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

    /** Holds the first port of a range for as long as this run lasts. Null if other runs hold them all. */
    private static ServerSocket claimRange() {
        for (int range = 0; range < RANGES; range++) {
            try {
                return new ServerSocket(LOWEST + range * RANGE_SIZE, 1, InetAddress.getByName(HOST));
            } catch (IOException taken) {
                continue;
            }
        }
        return null;
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getByName(HOST))) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
