package generate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** Seeded random values that favour the awkward ones. */
public final class Dice {
    private static final int[] AWKWARD_CHARACTERS = {
        0, 1, 8, 9, 10, 12, 13, 0x1b, 0x1f, ' ', '"', '\'', ',', '/', '<', '\\', 0x7f, 0x80, 0x9b, 0xe9, 0x7ff, 0x800,
        0x2028, 0x202e, 0x65e5, 0xfeff, 0xfffd, 0xffff, 0x1f600, 0x10ffff};

    private final Random random;

    public Dice(long seed) {
        random = new Random(seed);
    }

    public int below(int bound) {
        return random.nextInt(bound);
    }

    public boolean oneIn(int chances) {
        return below(chances) == 0;
    }

    public <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    /** At least this many of the choices, in any order. */
    public <T> List<T> some(int least, List<T> choices) {
        return shuffled(choices).subList(0, least + below(choices.size() - least + 1));
    }

    public <T> List<T> shuffled(List<T> choices) {
        List<T> shuffled = new ArrayList<>(choices);
        Collections.shuffle(shuffled, random);
        return shuffled;
    }

    <T> List<T> repeat(int times, Supplier<T> value) {
        return Stream.generate(value).limit(times).toList();
    }

    /** A signed number of this width. Every default in Kafka's schemas is among the small ones. */
    long integer(int bits) {
        int unused = Long.SIZE - bits;
        return switch (below(6)) {
            case 0 -> Long.MIN_VALUE >> unused;
            case 1 -> Long.MAX_VALUE >> unused;
            case 2 -> random.nextLong() >> unused;
            default -> below(5) - 2;
        };
    }

    double real() {
        return switch (below(3)) {
            case 0 -> Double.longBitsToDouble(random.nextLong());
            case 1 -> below(100_000_000) / 8.0;
            default -> pick(List.of(0.0, -0.0, 1e7, 1e-3, 9.99e-4, 2e23, 0.1 + 0.2, Double.MIN_VALUE, Double.MAX_VALUE,
                Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY));
        };
    }

    String text(int characters) {
        StringBuilder text = new StringBuilder();
        for (int count = 0; count < characters; count++) {
            text.appendCodePoint(oneIn(2) ? 'a' + below(26) : AWKWARD_CHARACTERS[below(AWKWARD_CHARACTERS.length)]);
        }
        return text.toString();
    }

    byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    Uuid uuid() {
        return new Uuid(random.nextLong(), random.nextLong());
    }
}
