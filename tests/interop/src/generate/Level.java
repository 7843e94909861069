package generate;

import harness.Kafka;
import oracle.Reflect;
import org.apache.kafka.server.common.MetadataVersion;

/** The metadata.version levels at which records and fields appear. */
public final class Level {
    static final int NO_OP = 5;
    static final int REGISTRATION_CHANGE = 6;
    static final int CONTROLLED_SHUTDOWN = 7;
    static final int MIGRATION = 8;
    static final int SCRAM = 11;
    static final int TRANSACTIONS = 13;
    static final int TOKENS = 14;
    static final int CONTROLLERS = 15;
    static final int DIRECTORIES = 17;
    static final int ELR = 23;
    static final int CORDONS = 30;
    static final int UNREGISTER_CONTROLLER = 33;

    /** The lowest that this release starts a cluster at. */
    public static final int LOWEST = Kafka.atLeast("4.0") ? 7 : 4;
    /** This release's highest stable level. Unstable ones change their meaning later. */
    public static final int HIGHEST =
        ((MetadataVersion) Reflect.call(MetadataVersion.class, Kafka.atLeast("3.7") ? "latestProduction" : "latest")).featureLevel();

    private Level() { }
}
