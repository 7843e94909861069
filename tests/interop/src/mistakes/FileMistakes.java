package mistakes;

import harness.Dirs;
import harness.Kafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;

/** Mistakes with ids, files, directories and formatting. */
final class FileMistakes extends Operator {
    private static final String SUFFIX = ".0123456789abcdef0123456789abcdef";

    FileMistakes(Site site, Random random) {
        super(site, random);
    }

    String identity() throws IOException {
        Path file = pick(node.dirs).resolve("meta.properties");
        String line = pick(List.of("node.id=5", "cluster.id=" + id(), "directory.id=" + id(), "version=0", "version=2", "node.id=", "cluster.id="));
        String key = line.substring(0, line.indexOf('='));
        Files.writeString(file, Files.readString(file).replaceAll("(?m)^" + key + "=.*\n", "") + (line.endsWith("=") ? "" : line + "\n"));
        return line + " in " + name(file);
    }

    String file() throws IOException {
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

    /** Files that are added, renamed, or taken from another node. */
    String copy() throws Exception {
        Path folder = broker.dirs.stream().map(dir -> dir.resolve("shared-0")).filter(Files::exists).findFirst().orElseThrow();
        switch (random.nextInt(6)) {
            case 0:
                String added = pick(List.of("._00000000000000000000.log", "dump.log", "old.index", "notes.txt", "00000000000000000000.log.bak",
                    "state.snapshot", "00000000000000000000.log.swap", "copy.cleaned"));
                return "made " + name(Files.createFile(pick(List.of(folder, node.metadataDir())).resolve(added)));
            case 1:
                Path moved = folder.resolveSibling(pick(List.of("shared-old-0", "shared-0" + SUFFIX + pick(List.of("-stray", "-delete", "-future")))));
                return "renamed to " + name(Files.move(folder, moved));
            case 2:
                Path twin = pick(broker.dirs).resolve(pick(List.of("shared-00", "shared-1", "shared-copy-0", "shared-0" + SUFFIX + "-future")));
                return "copied to " + name(Dirs.copy(folder, twin));
            case 3:
                String checkpoint = pick(List.of("log-start", "recovery-point", "replication", "cleaner")) + "-offset-checkpoint";
                return "offset 100 in " + name(Files.writeString(folder.resolveSibling(checkpoint), "0\n1\nshared 0 100\n"));
            default:
                Machine other = pick(site.machines.stream().filter(machine -> machine != node || site.machines.size() == 1).toList());
                String taken = pick(List.of("meta.properties", "__cluster_metadata-0", "__cluster_metadata-0/quorum-state"));
                Path spare = Dirs.copy(other.dir(), site.path("spare"));
                Dirs.delete(node.dir().resolve(taken));
                return "took " + name(Files.move(spare.resolve(taken), node.dir().resolve(taken))) + " from " + other;
        }
    }

    String directory() throws Exception {
        switch (random.nextInt(8)) {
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
            case 5:
                for (Path dir : broker.dirs) {
                    Dirs.delete(dir);
                }
                return "wiped, and " + set(broker, "node.id", pick(List.of(11, 12, 13))) + format(broker, site.clusterId);
            default:
                Path dir = pick(node.dirs);
                Dirs.delete(dir);
                return "wiped " + name(dir) + format(node, pick(List.of(site.clusterId, site.clusterId, id())));
        }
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

    private String id() {
        return new Uuid(random.nextLong() >>> 2, random.nextLong()).toString();
    }
}
