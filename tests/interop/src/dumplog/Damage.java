package dumplog;

import java.util.Arrays;
import java.util.Random;

/** What disks and crashes do to bytes. */
public final class Damage {
    private static final int[] AWKWARD_BYTES = {0, 1, 2, 0x7f, 0x80, 0xff};

    private Damage() { }

    /** A copy that is cut short, zeroed from some point on, or wrong in one bit or byte. */
    public static byte[] anywhere(byte[] sound, Random random) {
        int position = random.nextInt(sound.length);
        byte[] bytes = sound.clone();
        switch (random.nextInt(8)) {
            case 0 -> bytes = Arrays.copyOf(bytes, position);
            case 1 -> Arrays.fill(bytes, position, bytes.length, (byte) 0);
            case 2, 3, 4 -> bytes[position] ^= (byte) (1 << random.nextInt(Byte.SIZE));
            default -> bytes[position] = (byte) AWKWARD_BYTES[random.nextInt(AWKWARD_BYTES.length)];
        }
        return bytes;
    }
}
