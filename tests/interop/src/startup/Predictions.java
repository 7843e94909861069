package startup;

import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The codes whose predictions have been held against Kafka in this run, by a case that passed. */
public final class Predictions {
    private static final Set<String> CONFIRMED = ConcurrentHashMap.newKeySet();

    private Predictions() { }

    public static void confirm(Collection<String> codes) {
        CONFIRMED.addAll(codes);
    }

    public static boolean isConfirmed(String code) {
        return CONFIRMED.contains(code);
    }
}
