package disaster;

import generate.Dice;
import harness.Cluster;
import harness.Kafka;
import java.util.List;

/** The outline of one trial. Consecutive seeds take the losses, mishaps and media in turn, and the rest is random. */
public record Scenario(long seed, Loss loss, Mishap mishap, Layout layout, Cluster.Quorum quorum, Medium medium) {
    /** What happens to the metadata. */
    enum Loss {
        ALL_BUT_A_BACKUP("only an old backup is left"),
        TOPIC("a topic is deleted"),
        EVERYTHING("all metadata is lost"),
        DAMAGED_TAIL("the log is damaged"),
        QUORUM("the quorum is lost"),
        DROPPED_RECORD("a poison record is dropped"),
        FALSE_START("the brokers were started on an old backup"),
        MISSING_TAIL("the log's end is missing"),
        CUT_RECORD("the log is cut at a poison record");

        private final String title;

        Loss(String title) {
            this.title = title;
        }
    }

    /** What else has gone wrong. */
    enum Mishap {
        NONE(""),
        UNCLEAN_ELECTION(", after an unclean election"),
        REPLACED_DISK(", with a broker's disks"),
        LATE_BROKER(", and a broker comes back late");

        private final String title;

        Mishap(String title) {
            this.title = title;
        }
    }

    /** Where the controllers run. There are always three brokers. */
    enum Layout { ONE_CONTROLLER, THREE_CONTROLLERS, COMBINED }

    /** How kraftlog is given the nodes. */
    enum Medium { BUNDLES, CONFIGS, DIRECTORIES }

    public static Scenario of(long seed) {
        Dice dice = dice(seed, "outline");
        Loss loss = inTurn(seed, Loss.values());
        Mishap mishap = mishap(seed, loss);
        Layout layout = dice.pick(layouts(loss, mishap));
        Cluster.Quorum quorum = dice.oneIn(3) || !Kafka.atLeast("3.9") ? Cluster.Quorum.STATIC : Cluster.Quorum.DYNAMIC;
        Medium medium = inTurn(seed, Medium.BUNDLES, Medium.CONFIGS, Medium.BUNDLES, Medium.DIRECTORIES, Medium.BUNDLES);
        return new Scenario(seed, loss, mishap, layout, quorum, medium);
    }

    public String title() {
        String setting = (layout + ", " + quorum + ", " + medium).toLowerCase().replace('_', ' ');
        return "seed " + seed + ", " + loss.title + mishap.title + " (" + setting + ")";
    }

    /** Each part of a trial has its own dice, so that a race in one does not change the choices of the others. */
    Dice dice(String part) {
        return dice(seed, part);
    }

    private static Dice dice(long seed, String part) {
        // Java's generator starts alike for seeds that are close together.
        return new Dice((seed + part.hashCode()) * 0x9E3779B97F4A7C15L);
    }

    @SafeVarargs
    private static <T> T inTurn(long seed, T... choices) {
        return choices[Math.floorMod(seed - 1, choices.length)];
    }

    private static Mishap mishap(long seed, Loss loss) {
        Mishap mishap = inTurn(seed, Mishap.values());
        if (loss == Loss.FALSE_START) {
            // Kafka would cut the longer replicas during the false start, before any recovery.
            return Mishap.NONE;
        }
        if (loss == Loss.EVERYTHING && mishap == Mishap.LATE_BROKER) {
            // Nothing would tell of that broker, so no plan could name it.
            return Mishap.REPLACED_DISK;
        }
        return mishap;
    }

    private static List<Layout> layouts(Loss loss, Mishap mishap) {
        boolean losesBroker = mishap == Mishap.REPLACED_DISK || mishap == Mishap.LATE_BROKER;
        if (loss == Loss.FALSE_START) {
            return List.of(Layout.ONE_CONTROLLER);
        }
        if (loss == Loss.QUORUM) {
            return losesBroker ? List.of(Layout.THREE_CONTROLLERS) : List.of(Layout.THREE_CONTROLLERS, Layout.COMBINED);
        }
        if (losesBroker) {
            return List.of(Layout.ONE_CONTROLLER, Layout.ONE_CONTROLLER, Layout.THREE_CONTROLLERS);
        }
        return List.of(Layout.ONE_CONTROLLER, Layout.COMBINED);
    }
}
