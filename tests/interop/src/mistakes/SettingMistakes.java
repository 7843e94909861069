package mistakes;

import configs.Definitions;
import harness.Kafka;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;

/** Mistakes in {@code server.properties} and in stored configs. */
final class SettingMistakes extends Operator {
    private static final String VOTERS = "controller.quorum.voters";
    private static final String PROTOCOLS = "listener.security.protocol.map";
    private static final int VALUES_AT_ONCE = 30;

    SettingMistakes(Site site, Random random) {
        super(site, random);
    }

    String value() throws IOException {
        return set(node, pick(keys()), pick(ODD_VALUES));
    }

    /** Many odd values, less those that {@code check} names. One start then tries all that it overlooks. */
    String harmlessValues() throws Exception {
        Map<String, String> before = new TreeMap<>();
        for (int count = 0; count < VALUES_AT_ONCE; count++) {
            String key = pick(keys());
            if (!before.containsKey(key)) {
                before.put(key, broker.get(key));
                broker.set(key, pick(ODD_VALUES));
            }
        }
        List<String> named;
        do {
            String messages = site.check().findValuesAsText("message").toString();
            named = before.keySet().stream().filter(messages::contains).toList();
            for (String key : named) {
                broker.set(key, before.remove(key));
            }
        } while (!named.isEmpty());
        return before.keySet().stream().map(key -> key + "=" + broker.get(key)).toList() + " on " + broker;
    }

    String setting() throws IOException {
        String voters = node.get(VOTERS);
        switch (random.nextInt(voters == null ? 6 : 10)) {
            case 0:
                return set(node, pick(List.of("process.roles", "node.id", "controller.listener.names", PROTOCOLS, "inter.broker.listener.name")), null);
            case 1:
                return set(node, "process.roles", pick(List.of("broker", "controller", "broker,controller", "Broker")));
            case 2:
                return set(node, "node.id", pick(List.of(2, 4, 12, 13)));
            case 3:
                String key = pick(List.of("listeners", "log.dirs", "controller.listener.names", PROTOCOLS));
                return set(node, key, node.get(key) + ",");
            case 4:
                return set(node, "advertised.listeners", node.get("listeners"));
            case 5:
                return set(node, PROTOCOLS, node.get(PROTOCOLS).replaceFirst("CONTROLLER:\\w+", "CONTROLLER:" + pick(List.of("PLAINTEXT", "SASL_PLAINTEXT", "SSL"))));
            case 6:
                return set(node, VOTERS, voters + ",7@" + Site.freeAddress() + ",8@" + Site.freeAddress());
            case 7:
                return set(node, VOTERS, voters.split(",")[0]);
            case 8:
                return set(node, VOTERS, voters.replaceFirst("@[^,]*", "@" + Site.freeAddress()));
            default:
                node.set("controller.quorum.bootstrap.servers", voters.replaceAll("\\d+@", ""));
                return set(node, VOTERS, null) + ", with bootstrap servers in its place";
        }
    }

    /** Values that are allowed by themselves. */
    String combination() throws IOException {
        List<String> choices = new ArrayList<>(List.of(
            "log.cleaner.min.compaction.lag.ms=2000|log.cleaner.max.compaction.lag.ms=1000",
            "metadata.log.segment.bytes=1048576",
            "metadata.log.dir=" + node.dir() + "/",
            "metadata.log.dir=" + node.dir() + "|log.dirs=" + site.path("unused"),
            "remote.log.storage.system.enable=true",
            "log.retention.ms=1",
            "log.retention.bytes=0",
            "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthoriser",
            "authorizer.class.name=kafka.security.auth.SimpleAclAuthorizer",
            "metric.reporters=org.apache.kafka.common.metrics.JMXReporter",
            "replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector",
            "max.connections.per.ip.overrides=127.0.0.0/8:100",
            "zookeeper.metadata.migration.enable=true|zookeeper.connect=" + Site.freeAddress(),
            "listeners=" + pick(site.machines).get("listeners")));
        if (node.get(VOTERS) != null && Kafka.atLeast("3.9")) {
            choices.add(VOTERS + "=" + node.get(VOTERS).replaceFirst("@[^:]*", "@0.0.0.0"));
        }
        return setAll(node, pick(choices));
    }

    String storedConfig() throws Exception {
        String resource = pick(List.of("BROKER:", "BROKER:" + node.id, "BROKER:" + broker.id));
        String setting;
        switch (random.nextInt(4)) {
            case 0, 1 -> {
                resource = "TOPIC:" + pick(List.of("solo", "shared"));
                setting = pick(List.copyOf(new TreeSet<>(Definitions.topic().keySet()))) + "=" + pick(ODD_VALUES);
            }
            case 2 -> setting = pick(List.of("max.connections=0", "max.connections.per.ip=0", "max.connection.creation.rate=0",
                "max.connections.per.ip.overrides=127.0.0.1:0", "listener.name.controller.max.connections=0",
                "listener.name.plain.max.connections=0", "listener.name.plain.ssl.keystore.location=" + site.path("gone.jks")));
            default -> setting = pick(List.of("log.segment.bytes", "num.io.threads", "min.insync.replicas", "log.retention.hours",
                "log.cleanup.policy", "metric.reporters", "num.network.threads", "compression.type")) + "=" + pick(ODD_VALUES);
        }
        String[] parts = setting.split("=", 2);
        site.store(resource, parts[0], parts[1]);
        return "stored " + setting + " for " + resource + snapshot();
    }

    /** Addresses and paths are left to the other mistakes, which keep them on the site. */
    private static List<String> keys() {
        return new TreeSet<>(Definitions.broker().keySet()).stream()
            .filter(key -> !key.matches(".*(\\.url|\\.dirs?|listeners|zookeeper\\.connect)")).toList();
    }
}
