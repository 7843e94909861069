package suites;

import harness.Check;
import harness.Child;
import harness.Cluster;
import harness.Kafka;
import harness.Node;
import harness.Result;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import harness.Tool;
import java.nio.file.Path;
import java.util.List;
import live.Copies;
import live.Quorums;
import org.apache.kafka.clients.admin.QuorumInfo;

/** metadata-quorum and fetch against three controllers that lag, join, leave and die. */
@Runs(tier = Tier.FULL, since = "3.9")
public final class LiveQuorum implements Suite {
    private Cluster cluster;

    @Override
    public void run(Scope suite) throws Exception {
        cluster = suite.cluster(Cluster.Quorum.DYNAMIC);
        List.of(1, 2, 3).forEach(cluster::controller);
        Node broker = cluster.broker(11);
        cluster.format().start();

        suite.test("describe, asked of a follower and of a broker", test -> {
            List<Object> follower = List.of("--bootstrap-controller", followers().get(0).address(Node.CONTROLLER));
            Quorums.describeAlike(test, follower, "describe", "--status");
            Quorums.describeAlike(test, follower, "describe", "--replication");
            Quorums.describeAlike(test, "--bootstrap-server", broker.address(Node.PLAIN), "describe", "--status");
        });
        broker.kill();
        suite.test("a lagging voter sets the exit status", this::lag);
        suite.test("a controller is added and removed", this::membership);
        Path copy = suite.dir().resolve("copy");
        suite.test("fetch follows across the leader's death", test -> failover(test, copy));
        suite.test("no leader", test -> {
            Quorums.leader(cluster).kill();
            Check.eventually("the survivor to know of no leader",
                () -> quorum(test, "--timeout", "2s", "describe", "--status").stderr().contains("no leader answered"));
        });
        suite.test("a lost quorum is recovered from the copy", test -> {
            for (Node node : cluster.controllers()) {
                node.kill();
            }
            Cluster recovered = test.cluster(Cluster.Quorum.DYNAMIC).id(cluster.id());
            Node heir = recovered.controller(5);
            test.kraftlog("recover", "quorum", copy, "--config", heir.config(), "--into", heir.dir(), "--apply").ok();
            heir.start();
            Check.equal(heir, Quorums.leader(recovered), "the leader");
            Check.contains(heir.log(), "RegisterBrokerRecord for broker 11");
        });
    }

    private void lag(Scope test) throws Exception {
        Check.eventually("no lag", () -> quorum(test, "describe", "--status", "--max-lag", 50, "--max-lag-time", "20s").exit() == 0);
        Node slow = followers().get(0);
        List<Object> describe = List.of("metadata-quorum", "--bootstrap-controller", Quorums.leader(cluster).address(Node.CONTROLLER),
            "describe", "--status");
        slow.stop();
        Check.eventually("lag", () -> test.kraftlog(describe, "--max-lag", 4).run().exit() == 1);
        Check.contains(test.kraftlog(describe, "--max-lag-time", "1s").run().expectExit(1).stderr(), "voter " + slow.id());
        test.kraftlog(describe, "--max-lag", 100_000, "--max-lag-time", "1h").ok();
        slow.start();
    }

    private void membership(Scope test) throws Exception {
        Node fourth = cluster.controller(4).format("--no-initial-controllers").start();
        List<Object> add = List.of("--command-config", fourth.config(), "add-controller");
        String planned = dryRunAlike(test, add);
        Check.equal(List.of(1, 2, 3), voters(), "voters after a dry run");
        Check.eventually("the fourth to catch up", () -> info().observers().stream().anyMatch(it -> it.replicaId() == 4 && it.logEndOffset() > 0));
        Check.equal(planned.replace("DRY RUN of adding", "Added"), quorum(test, add).expectExit(0).stdout(), "output");
        Check.equal(List.of(1, 2, 3, 4), voters(), "voters");
        Check.contains(quorum(test, add).expectExit(1).stderr(), "DuplicateVoter");

        Object directory = info().voters().stream().filter(voter -> voter.replicaId() == 4).findFirst().orElseThrow().replicaDirectoryId();
        List<Object> remove = List.of("remove-controller", "-i", 4, "-d", directory, Kafka.atLeast("4.4") ? List.of("--unregister") : List.of());
        planned = dryRunAlike(test, remove);
        Check.equal(planned.replace("DRY RUN of removing", "Removed").replace("DRY RUN of unregistering", "Unregistered"),
            quorum(test, remove).expectExit(0).stdout(), "output");
        Check.equal(List.of(1, 2, 3), voters(), "voters");
        Check.contains(quorum(test, remove).expectExit(1).stderr(), "VoterNotFound");
        fourth.kill();
        cluster.forget(fourth);
    }

    /** Only the leader's address is given, so fetch has to have learned the others. */
    private void failover(Scope test, Path copy) throws Exception {
        Node doomed = Quorums.leader(cluster);
        Child follower = test.kraftlog("fetch", "--bootstrap-controller", doomed.address(Node.CONTROLLER), "--into", copy, "--follow").start();
        Check.eventually("fetch to catch up", () -> follower.stderr().contains("caught up"));
        doomed.kill();
        long committed = info().highWatermark() + 5;
        Check.eventually("the copy to pass the election", () -> test.kraftlog("show", "features", copy, "--at", committed).run().exit() == 0
            || !follower.isAlive());
        Result result = follower.stop().expectExit(0);
        Node heir = Quorums.leader(cluster);
        Check.contains(result.stderr(), "node " + heir.id() + " at " + heir.address(Node.CONTROLLER) + " leads");
        Copies.sameAs(test, heir, copy);
    }

    private String dryRunAlike(Scope test, List<Object> arguments) throws Exception {
        String wanted = test.tool(Tool.METADATA_QUORUM, "--bootstrap-controller", cluster.bootstrapControllers(), arguments, "--dry-run").ok().stdout();
        // Before 4.4, Kafka's tool has a second space there.
        wanted = wanted.replace("  KRaft", " KRaft");
        Check.sameText(wanted, quorum(test, arguments, "--dry-run").expectExit(0).stdout(), "dry run");
        return wanted;
    }

    private Result quorum(Scope test, Object... arguments) throws Exception {
        return test.kraftlog("metadata-quorum", "--bootstrap-controller", cluster.bootstrapControllers(), arguments).run();
    }

    private QuorumInfo info() throws Exception {
        return Quorums.info(cluster);
    }

    private List<Integer> voters() throws Exception {
        return info().voters().stream().map(QuorumInfo.ReplicaState::replicaId).sorted().toList();
    }

    private List<Node> followers() throws Exception {
        Node leader = Quorums.leader(cluster);
        return cluster.controllers().stream().filter(node -> node != leader).toList();
    }
}
