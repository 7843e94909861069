package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Cluster;
import harness.Dirs;
import harness.Node;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.common.config.ConfigResource;
import rescue.Ledger;
import rescue.Runbook;

/** Three-voter clusters with data lose their quorum, and come back by the steps of docs/recovery.md. */
@Runs(tier = Tier.FULL, since = "3.9")
public final class LostQuorum implements Suite {
    @Override
    public void run(Scope suite) {
        suite.test("two controllers are lost", test -> new Case(test, Cluster.Quorum.DYNAMIC, false).loseTwo());
        suite.test("only a broker's copy is left", test -> new Case(test, Cluster.Quorum.DYNAMIC, false).loseAll());
        suite.test("all ports change", test -> new Case(test, Cluster.Quorum.DYNAMIC, false).changePorts());
        suite.test("a static quorum", test -> new Case(test, Cluster.Quorum.STATIC, false).loseTwoStatic());
        suite.test("combined nodes", test -> new Case(test, Cluster.Quorum.DYNAMIC, true).loseTwoCombined());
    }

    private static final class Case {
        private final Scope test;
        private final Cluster cluster;
        private final List<Node> voters;
        private final Node first;
        private final List<Node> others;
        private final Node broker;
        private final Ledger ledger;
        private final Runbook runbook;

        Case(Scope test, Cluster.Quorum quorum, boolean combined) throws Exception {
            this.test = test;
            cluster = test.cluster(quorum).set("metadata.log.max.record.bytes.between.snapshots", 4096).set("broker.session.timeout.ms", 6000);
            voters = List.of(1, 2, 3).stream().map(id -> combined ? cluster.combined(id) : cluster.controller(id)).toList();
            first = voters.get(0);
            others = voters.subList(1, 3);
            broker = combined ? first : cluster.broker(11);
            cluster.format().start();
            ledger = new Ledger(cluster).create("before", broker.id());
            JsonNode status = test.kraftlog("status", broker.dir(), "-o", "json").ok().json();
            runbook = new Runbook(test).set("CLUSTER_ID", cluster.id()).set("VERSION", status.get("metadataVersionName").asText());
        }

        /** The survivor has missed a topic that the broker knows, and the broker runs on through it all. */
        void loseTwo() throws Exception {
            first.kill();
            ledger.create("missed", broker.id());
            destroy(others);
            recover(List.of(first, broker));
            first.start();
            ledger.create("after", broker.id()).verify();
            regrow();
        }

        void loseAll() throws Exception {
            destroy(voters);
            broker.kill();
            recover(List.of(broker));
            first.start();
            broker.start();
            ledger.create("after", broker.id()).verify();
            regrow();
        }

        /** The stop also serves for an edit of all three voters, which the new addresses have left level. */
        void changePorts() throws Exception {
            first.kill();
            ledger.create("missed", broker.id());
            for (Node node : cluster.nodes()) {
                node.kill();
                node.changePorts();
            }
            String addresses = voters.stream().map(node -> node.id() + "@" + node.address(Node.CONTROLLER)).collect(Collectors.joining(","));
            runbook.voters(voters).set("ADDRESSES", addresses).run("recover-endpoints");
            test.kraftlog("produce", voters.stream().map(Node::dir).toList(), "--apply")
                .stdin("{\"type\":\"Config\",\"data\":{\"topic\":\"before\",\"name\":\"retention.ms\",\"value\":123456789}}").ok();
            cluster.start();
            ledger.create("after", broker.id()).verify();
            ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, "before");
            Check.equal("123456789", cluster.admin().describeConfigs(List.of(topic)).all().get().get(topic).get("retention.ms").value(), "retention.ms");
            survivesLosingFirst();
        }

        void loseTwoStatic() throws Exception {
            destroy(others);
            first.kill();
            broker.kill();
            String line = "1@" + first.address(Node.CONTROLLER);
            Check.contains(recover(List.of(first, broker)), "controller.quorum.voters=" + line);
            first.set("controller.quorum.voters", line).start();
            broker.set("controller.quorum.voters", line).start();
            ledger.create("after", broker.id()).verify();
            Check.that(quorum().leaderEpoch() > 1000, "the leader's epoch is one that the lost voters could have used");

            broker.stop();
            first.stop();
            for (Node node : others) {
                runbook.on(node).set("OTHER", first.dir()).run("seed-static");
            }
            cluster.nodes().forEach(node -> node.set("controller.quorum.voters",
                voters.stream().map(voter -> voter.id() + "@" + voter.address(Node.CONTROLLER)).collect(Collectors.joining(","))));
            cluster.start();
            survivesLosingFirst();
        }

        /** The lost voters keep their topic data and their directory ids. */
        void loseTwoCombined() throws Exception {
            ledger.create("elsewhere", others.get(0).id());
            for (Node node : voters) {
                node.kill();
            }
            recover(voters);
            first.start();
            grow();
            ledger.create("after", first.id()).verify();
        }

        private void destroy(List<Node> lost) throws Exception {
            for (Node node : lost) {
                node.kill();
                Dirs.delete(node.dir());
            }
        }

        /** Returns the plan. */
        private String recover(List<Node> survivors) throws Exception {
            for (Node node : survivors) {
                runbook.on(node).run("collect");
            }
            String plan = runbook.on(first).run("recover-quorum").stdout();
            runbook.run("install");
            for (Node node : others) {
                if (Files.exists(node.dir())) {
                    runbook.on(node).run("set-aside");
                }
            }
            return plan;
        }

        private void regrow() throws Exception {
            grow();
            survivesLosingFirst();
        }

        private void grow() throws Exception {
            for (Node node : others) {
                runbook.on(node).set("LEADER", first.address(Node.CONTROLLER)).run("format-new");
                node.start();
                Check.eventually("node " + node.id() + " to become a voter",
                    () -> runbook.attempt("add-controller").exit() == 0 || voterIds().contains(node.id()));
            }
            Check.equal(List.of(1, 2, 3), voterIds(), "the voters");
        }

        /** Only a quorum that really has three members outlives one of them. */
        private void survivesLosingFirst() throws Exception {
            Check.eventually("all voters to catch up", () -> {
                QuorumInfo quorum = quorum();
                return quorum.voters().size() == 3 && quorum.voters().stream().allMatch(voter -> voter.logEndOffset() >= quorum.highWatermark());
            });
            first.kill();
            ledger.create("last", broker.id()).verify();
            JsonNode comparison = test.kraftlog("compare", others.stream().map(Node::dir).toList(), broker.dir(), "-o", "json").run().json();
            Check.that(comparison.get("divergesAt").isNull(), "the copies differ: " + comparison);
        }

        private List<Integer> voterIds() throws Exception {
            return quorum().voters().stream().map(QuorumInfo.ReplicaState::replicaId).sorted().toList();
        }

        private QuorumInfo quorum() throws Exception {
            try (Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
                return admin.describeMetadataQuorum().quorumInfo().get();
            }
        }
    }
}
