package mistakes;

import configs.Definitions;
import harness.Dirs;
import harness.Kafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;

/** Makes one random mistake on a site. Each method returns what it did. */
public final class Operator {
    private static final String VOTERS = "controller.quorum.voters";
    private static final String PROTOCOLS = "listener.security.protocol.map";
    private static final List<String> ODD_VALUES = List.of("", "0", "-1", "1", "true", "yes", "1.5", "10s", "1 000", "99999999999");

    private final Site site;
    private final Random random;
    private final Machine node;
    private final Machine broker;

    public Operator(Site site, Random random) {
        this.site = site;
        this.random = random;
        node = pick(site.machines);
        broker = pick(site.brokers());
    }

    public String err() throws Exception {
        return switch (random.nextInt(7)) {
            case 0 -> value();
            case 1 -> setting();
            case 2 -> identity();
            case 3 -> file();
            case 4 -> directory();
            case 5 -> storedConfig();
            default -> access();
        };
    }

    private String value() throws IOException {
        // Addresses and paths are left to the other mistakes, which keep them on the site.
        List<String> keys = new TreeSet<>(Definitions.broker().keySet()).stream()
            .filter(key -> !key.matches(".*(\\.url|\\.dirs?|listeners|zookeeper\\.connect)")).toList();
        return set(node, pick(keys), pick(ODD_VALUES));
    }

    private String setting() throws IOException {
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

    private String identity() throws IOException {
        Path file = pick(node.dirs).resolve("meta.properties");
        String line = pick(List.of("node.id=5", "cluster.id=" + id(), "directory.id=" + id(), "version=0", "version=2", "node.id=", "cluster.id="));
        String key = line.substring(0, line.indexOf('='));
        Files.writeString(file, Files.readString(file).replaceAll("(?m)^" + key + "=.*\n", "") + (line.endsWith("=") ? "" : line + "\n"));
        return line + " in " + name(file);
    }

    private String file() throws IOException {
        List<Path> files = new ArrayList<>(Dirs.list(node.metadataDir(), ""));
        for (Path dir : node.dirs) {
            for (Path entry : Dirs.list(dir, "")) {
                files.add(entry);
                if (entry.getFileName().toString().matches("s(olo|hared)-0")) {
                    files.addAll(Dirs.list(entry, ""));
                }
            }
        }
        Path file = pick(files);
        int how = Files.isDirectory(file) ? 0 : random.nextInt(3);
        if (how == 0) {
            Dirs.delete(file);
            return "deleted " + name(file);
        }
        Files.write(file, new byte[how == 1 ? 0 : (int) Files.size(file)]);
        return (how == 1 ? "emptied " : "zeroed ") + name(file);
    }

    private String directory() throws Exception {
        switch (random.nextInt(7)) {
            case 0:
                return "made " + name(Files.createDirectory(pick(node.dirs).resolve(pick(List.of("lost+found", "backup", "solo-0.bak")))));
            case 1:
                return set(broker, "log.dirs", broker.get("log.dirs") + "," + site.path("added")) + format(broker, site.clusterId);
            case 2:
                List<Path> dirs = new ArrayList<>(broker.dirs);
                Collections.reverse(dirs);
                return set(broker, "log.dirs", dirs.stream().limit(1 + random.nextInt(2)).map(Path::toString).collect(Collectors.joining(",")));
            case 3:
                return set(node, "metadata.log.dir", site.path("metadata")) + format(node, site.clusterId);
            case 4:
                Dirs.delete(node.metadataDir());
                Files.delete(node.dir().resolve("meta.properties"));
                return "deleted the metadata of " + node + format(node, pick(List.of(site.clusterId, id())));
            default:
                Path dir = pick(node.dirs);
                Dirs.delete(dir);
                return "wiped " + name(dir) + format(node, pick(List.of(site.clusterId, site.clusterId, id())));
        }
    }

    private String storedConfig() throws Exception {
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

    private String access() throws Exception {
        String principal = site.layout == Layout.SECURED ? "User:node" : "User:ANONYMOUS";
        if (site.layout == Layout.SECURED && random.nextInt(3) == 0) {
            site.append("RemoveUserScramCredential", "{'name':'node','mechanism':1}");
            return "removed the brokers' SCRAM user" + snapshot();
        }
        String superUsers = pick(List.of("", "User:admin", "User:admin;" + principal, "User:admin," + principal, principal.substring(5)));
        boolean allowsEveryone = random.nextBoolean();
        site.setOnAll("authorizer.class.name", Layout.AUTHORIZER);
        site.setOnAll("super.users", superUsers);
        site.setOnAll("allow.everyone.if.no.acl.found", allowsEveryone);
        String done = "super.users=" + superUsers + ", allow.everyone.if.no.acl.found=" + allowsEveryone;
        if (random.nextBoolean()) {
            List<String> acl = List.of(pick(List.of(principal, "User:*", "User:monitor")), pick(List.of("ALL", "CLUSTER_ACTION", "DESCRIBE")), pick(List.of("ALLOW", "DENY")));
            site.clusterAcl(acl.get(0), acl.get(1), acl.get(2));
            done += ", and the cluster ACL " + acl + snapshot();
        }
        return done;
    }

    /** Kafka meets a record at another moment of its start if a snapshot holds it. */
    private String snapshot() throws Exception {
        if (random.nextBoolean()) {
            return "";
        }
        site.snapshot();
        return ", in a snapshot";
    }

    private String format(Machine machine, String clusterId) throws Exception {
        if (random.nextInt(4) == 0) {
            return ", not formatted";
        }
        List<String> flags = new ArrayList<>();
        if (site.layout == Layout.DYNAMIC_QUORUM && machine.isController) {
            flags.add(pick(List.of("--standalone", "--no-initial-controllers")));
        } else if (random.nextInt(3) == 0) {
            flags.addAll(List.of("--release-version", Kafka.atLeast("3.7") ? "3.6" : "3.3"));
        }
        int exit = site.format(machine, clusterId, flags).exit();
        return ", formatted" + (clusterId.equals(site.clusterId) ? " " : " with another cluster id ") + flags + (exit == 0 ? "" : ", which Kafka refused");
    }

    private String set(Machine machine, String key, Object value) throws IOException {
        machine.set(key, value);
        return (value == null ? "no " + key : key + "=" + value) + " on " + machine;
    }

    private String name(Path path) {
        return site.path("").relativize(path).toString();
    }

    private String id() {
        return new Uuid(random.nextLong() >>> 2, random.nextLong()).toString();
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
