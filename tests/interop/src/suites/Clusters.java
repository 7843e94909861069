package suites;

import harness.Kafka;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import oracle.Judge;
import oracle.Segments;
import scenario.ClusterLife;
import scenario.Run;
import scenario.ZkMigration;

/** The directories of a real cluster, snapshots and all, read as Kafka's classes read them. */
@Runs(tier = Tier.FULL)
public final class Clusters implements Suite {
    @Override
    public void run(Scope suite) {
        suite.test("the life of a cluster", test -> judge(test, ClusterLife.run(test)));
        if (Kafka.LINE.equals("3.9")) {
            suite.test("a migration from ZooKeeper", test -> judge(test, ZkMigration.run(test)));
        }
    }

    private static void judge(Scope test, Run run) throws Exception {
        for (Node node : run.nodes()) {
            new Judge(test, node.dir()).everything(Segments.read(node.metadataDir()));
        }
    }
}
