package suites;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import harness.Kafka;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import oracle.Reflect;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.metadata.authorizer.StandardAcl;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;

/** Holds {@code can} against Kafka's StandardAuthorizer, on random requests over random ACLs. */
@Runs(tier = Tier.FULL)
public final class Can implements Suite {
    /** The full number takes minutes, so the older releases get a fifth of it. */
    private static final int REQUESTS =
        Integer.parseInt(System.getenv().getOrDefault("INTEROP_REQUESTS", Kafka.IS_NEWEST ? "100000" : "20000"));
    private static final int SETS = 50;
    private static final List<String> PRINCIPALS = List.of("User:ann", "User:Ann", "User:CN=bob,O=x", "Group:ann", "User:root");
    private static final List<String> NAMES = List.of("a", "ab", "abc", "abd", "b", "ba", "*", "a*");
    private static final List<String> ADDRESSES = List.of("10.0.0.1", "10.0.1.7", "::1", "2001:db8::5");
    private static final List<ResourceType> TYPES = List.of(ResourceType.TOPIC, ResourceType.TOPIC, ResourceType.GROUP, ResourceType.CLUSTER);
    private static final List<AclOperation> OPERATIONS = List.of(AclOperation.READ, AclOperation.WRITE, AclOperation.CREATE,
        AclOperation.DELETE, AclOperation.ALTER, AclOperation.DESCRIBE, AclOperation.DESCRIBE, AclOperation.CLUSTER_ACTION,
        AclOperation.DESCRIBE_CONFIGS, AclOperation.ALTER_CONFIGS, AclOperation.IDEMPOTENT_WRITE);

    private record Client(KafkaPrincipal principal, InetAddress clientAddress, String listenerName, SecurityProtocol securityProtocol,
        int requestType, int requestVersion, String clientId, int correlationId) implements AuthorizableRequestContext { }

    @Override
    public void run(Scope suite) {
        suite.test(REQUESTS + " requests", test -> {
            Random random = new Random(Scope.SEED);
            int allowed = 0;
            for (int set = 0; set < SETS; set++) {
                allowed += trial(test, random, Files.createDirectories(test.dir().resolve("node-" + set)));
            }
            Check.that(allowed > REQUESTS / 5 && allowed < REQUESTS * 4 / 5, allowed + " requests were allowed");
        });
    }

    /** Returns how many requests were allowed. */
    private static int trial(Scope test, Random random, Path dir) throws Exception {
        String isOpen = String.valueOf(random.nextBoolean());
        String superUsers = random.nextBoolean() ? "User:x ; User:root" : "";
        StandardAuthorizer authorizer = test.own(new StandardAuthorizer());
        authorizer.configure(Map.of("super.users", superUsers, "allow.everyone.if.no.acl.found", isOpen));
        if (Kafka.atLeast("4.1")) {
            Class<?> pluginMetrics = Kafka.firstClass("org.apache.kafka.common.metrics.internals.PluginMetricsImpl");
            Reflect.call(authorizer, "withPluginMetrics", Reflect.create(pluginMetrics, test.own(new Metrics()), Map.of()));
        }
        StringBuilder rows = new StringBuilder("{\"type\":\"FeatureLevel\",\"data\":{\"name\":\"metadata.version\",\"featureLevel\":7}}\n");
        Set<StandardAcl> acls = new LinkedHashSet<>();
        for (int count = random.nextInt(120); count > 0; count--) {
            acls.add(acl(random));
        }
        for (StandardAcl acl : acls) {
            authorizer.addAcl(Uuid.randomUuid(), acl);
            rows.append(("{'type':'AccessControlEntry','data':{'resourceType':'%s','resourceName':'%s','patternType':'%s','principal':'%s',"
                + "'host':'%s','operation':'%s','permissionType':'%s'}}\n").replace('\'', '"').formatted(acl.resourceType(), acl.resourceName(),
                acl.patternType(), acl.principal(), acl.host(), acl.operation(), acl.permissionType()));
        }
        authorizer.completeInitialLoad();
        Files.writeString(dir.resolve("meta.properties"), "version=1\nnode.id=1\ncluster.id=acls\n");
        test.kraftlog("produce", dir, "--apply", "--unchecked", "--risk-fork").stdin(rows.toString()).ok();
        Path config = test.write(dir.getFileName() + ".properties", "process.roles=broker\nlog.dirs=" + dir + "\nsuper.users=" + superUsers
            + "\nallow.everyone.if.no.acl.found=" + isOpen + "\nauthorizer.class.name=" + StandardAuthorizer.class.getName());

        List<String> questions = new ArrayList<>();
        List<Boolean> wanted = new ArrayList<>();
        while (questions.size() < REQUESTS / SETS) {
            String[] principal = pick(random, PRINCIPALS).split(":", 2);
            String address = pick(random, ADDRESSES);
            ResourceType type = pick(random, TYPES);
            Action action = new Action(pick(random, OPERATIONS), new ResourcePattern(type, name(random, type), PatternType.LITERAL), 1, false, false);
            Client client = new Client(new KafkaPrincipal(principal[0], principal[1]), InetAddress.getByName(address),
                "PLAIN", SecurityProtocol.PLAINTEXT, 0, 0, "client", 0);
            wanted.add(authorizer.authorize(client, List.of(action)).get(0) == AuthorizationResult.ALLOWED);
            questions.add("can %s %s %s:%s --host %s -o jsonl".formatted(client.principal(), action.operation(), type, action.resourcePattern().name(), address));
        }
        List<JsonNode> answers = test.kraftlog("shell", config).stdin(String.join("\n", questions)).run().rows();
        Check.equal(questions.size(), answers.size(), "the number of answers");
        for (int index = 0; index < questions.size(); index++) {
            Check.equal(wanted.get(index), answers.get(index).get("allowed").asBoolean(), questions.get(index) + " on " + config);
        }
        return (int) wanted.stream().filter(Boolean::booleanValue).count();
    }

    private static StandardAcl acl(Random random) throws Exception {
        ResourceType type = pick(random, TYPES);
        String host = switch (random.nextInt(6)) {
            case 0 -> InetAddress.getByName(pick(random, ADDRESSES)).getHostAddress();
            case 1 -> Kafka.atLeast("4.4") ? pick(random, List.of("10.0.0.0/24", "10.0.0.0/8", "2001:db8::/32")) : "::1";
            default -> "*";
        };
        return new StandardAcl(type, name(random, type), random.nextBoolean() ? PatternType.LITERAL : PatternType.PREFIXED,
            random.nextInt(6) == 0 ? "User:*" : pick(random, PRINCIPALS), host, random.nextInt(5) == 0 ? AclOperation.ALL : pick(random, OPERATIONS),
            random.nextInt(5) == 0 ? AclPermissionType.DENY : AclPermissionType.ALLOW);
    }

    private static String name(Random random, ResourceType type) {
        return type == ResourceType.CLUSTER ? "kafka-cluster" : pick(random, NAMES);
    }

    private static <T> T pick(Random random, List<T> all) {
        return all.get(random.nextInt(all.size()));
    }
}
