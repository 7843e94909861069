package generate;

import static generate.Draft.fields;

import harness.Kafka;
import java.util.List;
import oracle.Batch;
import oracle.Image;

/** A random log that a controller would replay without complaint, with upgrades, new leaders and transactions. */
public final class RandomHistory {
    static final String ELR_FEATURE = "eligible.leader.replicas.version";

    private final Draft draft = new Draft();
    private final Dice dice;
    private final List<Runnable> steps;
    private Image beforeTransaction;

    private RandomHistory(long seed) {
        dice = new Dice(seed);
        NodeSteps nodes = new NodeSteps(draft, dice);
        TopicSteps topics = new TopicSteps(draft, dice);
        SettingSteps settings = new SettingSteps(draft, dice);
        steps = List.of(
            this::transaction, this::feature, this::bookkeeping,
            nodes::register, nodes::change, nodes::change, nodes::unregister, nodes::controller, nodes::producerIds,
            topics::create, topics::change, topics::change, topics::change, topics::change, topics::rare,
            settings::config, settings::config, settings::quota, settings::acl, settings::scram, settings::token);
    }

    /** A log of about this many records that begins at this metadata.version. It may end inside a transaction. */
    public static List<Batch> generate(long seed, int level, int records) {
        return new RandomHistory(seed).fill(level, records);
    }

    private List<Batch> fill(int level, int records) {
        draft.electLeader();
        setFeature("metadata.version", level);
        if (level >= Level.ELR) {
            setFeature(ELR_FEATURE, 1);
        }
        while (draft.nextOffset() < records) {
            if (dice.oneIn(3)) {
                draft.endBatch();
            }
            dice.pick(steps).run();
        }
        return draft.finish();
    }

    private void transaction() {
        if (draft.level() < Level.TRANSACTIONS) {
            return;
        }
        if (beforeTransaction == null) {
            if (dice.oneIn(2)) {
                draft.mark("BEGIN_TRANSACTION_RECORD", fields("name", dice.text(4)));
                beforeTransaction = draft.image();
            }
        } else if (dice.oneIn(2)) {
            abort();
        } else {
            draft.mark("END_TRANSACTION_RECORD", fields());
            beforeTransaction = null;
        }
    }

    private void abort() {
        draft.mark("ABORT_TRANSACTION_RECORD", fields("reason", dice.oneIn(2) ? null : dice.text(4)));
        draft.restore(beforeTransaction);
        beforeTransaction = null;
    }

    private void feature() {
        int level = draft.level();
        if (level < Level.HIGHEST && dice.oneIn(4)) {
            setFeature("metadata.version", Math.min(Level.HIGHEST, level + 1 + dice.below(5)));
        } else if (level >= Level.ELR) {
            setFeature(dice.pick(List.of(ELR_FEATURE, "group.version", "transaction.version")), dice.below(2));
        }
    }

    private void setFeature(String name, int level) {
        draft.add("FEATURE_LEVEL_RECORD", 0, fields("name", name, "featureLevel", level));
    }

    private void bookkeeping() {
        if (dice.oneIn(3)) {
            draft.electLeader();
            // As a new leader does.
            if (beforeTransaction != null) {
                abort();
            }
        } else if (draft.level() >= Level.MIGRATION && Kafka.atLeast("3.5") && dice.oneIn(2)) {
            draft.add("ZK_MIGRATION_STATE_RECORD", 0, fields("zkMigrationState", dice.below(4)));
        } else if (draft.level() >= Level.NO_OP) {
            draft.mark("NO_OP_RECORD", fields());
        }
    }
}
