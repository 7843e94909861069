package mistakes;

import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;

/** One node of a {@link Site}. Its id, roles and directories are those from before any mistake. */
public final class Machine {
    public final int id;
    public final boolean isController;
    public final boolean isBroker;
    public final List<Path> dirs;
    public final Path config;
    private final Properties settings = new Properties();

    Machine(Path config, String text) throws IOException {
        this.config = config;
        settings.load(new StringReader(text));
        id = Integer.parseInt(get("node.id"));
        isController = get("process.roles").contains("controller");
        isBroker = get("process.roles").contains("broker");
        dirs = Arrays.stream(get("log.dirs").split(",")).map(Path::of).toList();
        save();
    }

    public String get(String key) {
        return settings.getProperty(key);
    }

    /** Null leaves the key out. */
    public Machine set(String key, Object value) throws IOException {
        if (value == null) {
            settings.remove(key);
        } else {
            settings.setProperty(key, value.toString());
        }
        save();
        return this;
    }

    public Path dir() {
        return dirs.get(0);
    }

    public Path metadataDir() {
        return dir().resolve("__cluster_metadata-0");
    }

    @Override
    public String toString() {
        return "node " + id;
    }

    private void save() throws IOException {
        try (OutputStream file = Files.newOutputStream(config)) {
            settings.store(file, null);
        }
    }
}
