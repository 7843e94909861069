package formatting;

import harness.Check;
import harness.Cluster;
import harness.Node;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.SaslAuthenticationException;

/** A SCRAM user who exists from the cluster's first moment. */
public final class Login {
    private static final String LISTENER = "SASL";
    private static final String MODULE = "org.apache.kafka.common.security.scram.ScramLoginModule required";
    private static final String PASSWORD = "test-only";

    /** The arguments of {@code storage format} that add the user. */
    public static final List<String> ARGUMENTS = List.of(
        "--add-scram", "SCRAM-SHA-256=[name=alice,password=" + PASSWORD + "]",
        "-S", "SCRAM-SHA-512=[name=alice,iterations=8192,password=\"" + PASSWORD + "\"]");

    private Login() { }

    public static void listen(Node broker) {
        broker.listener(LISTENER, "SASL_PLAINTEXT").set("sasl.enabled.mechanisms", "SCRAM-SHA-256,SCRAM-SHA-512")
            .set("listener.name.sasl.scram-sha-256.sasl.jaas.config", MODULE + ";").set("listener.name.sasl.scram-sha-512.sasl.jaas.config", MODULE + ";");
    }

    /** The password works with both mechanisms, and another does not. */
    public static void check(Cluster cluster, Node broker) throws Exception {
        for (String mechanism : List.of("SCRAM-SHA-256", "SCRAM-SHA-512")) {
            Check.eventually("a login with " + mechanism, () -> clusterId(broker, mechanism, PASSWORD).equals(cluster.id()));
        }
        try {
            throw new AssertionError("a wrong password opened cluster " + clusterId(broker, "SCRAM-SHA-256", "wrong"));
        } catch (ExecutionException refusal) {
            Check.equal(SaslAuthenticationException.class, refusal.getCause().getClass(), "the refusal");
        }
    }

    private static String clusterId(Node broker, String mechanism, String password) throws InterruptedException, ExecutionException {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address(LISTENER), "security.protocol", "SASL_PLAINTEXT",
                "sasl.mechanism", mechanism, "sasl.jaas.config", MODULE + " username=\"alice\" password=\"" + password + "\";"))) {
            return admin.describeCluster().clusterId().get();
        }
    }
}
