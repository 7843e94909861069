package mistakes;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;

/** Makes random mistakes on a site. Each method that makes one returns what it did. */
public abstract class Operator {
    static final List<String> ODD_VALUES = List.of("", "0", "-1", "1", "true", "yes", "1.5", "10s", "1 000", "99999999999");

    final Site site;
    final Random random;
    final Machine node;
    final Machine broker;

    Operator(Site site, Random random) {
        this.site = site;
        this.random = random;
        node = pick(site.machines);
        broker = pick(site.brokers());
    }

    /** Makes one mistake of any kind. */
    public static String err(Site site, Random random) throws Exception {
        SettingMistakes settings = new SettingMistakes(site, random);
        FileMistakes files = new FileMistakes(site, random);
        AccessMistakes access = new AccessMistakes(site, random);
        List<Callable<String>> kinds = List.of(settings::value, settings::harmlessValues, settings::setting, settings::combination,
            settings::storedConfig, files::identity, files::file, files::copy, files::directory, files::directory, access::acl, access::login);
        return kinds.get(random.nextInt(kinds.size())).call();
    }

    final String set(Machine machine, String key, Object value) throws IOException {
        machine.set(key, value);
        return (value == null ? "no " + key : key + "=" + value) + " on " + machine;
    }

    /** The lines are {@code KEY=VALUE}, parted by {@code |}. */
    final String setAll(Machine machine, String lines) throws IOException {
        for (String line : lines.split("\\|")) {
            String[] parts = line.split("=", 2);
            machine.set(parts[0], parts[1]);
        }
        return lines + " on " + machine;
    }

    /** Kafka meets a record at another moment of its start if a snapshot holds it. */
    final String snapshot() throws Exception {
        if (random.nextBoolean()) {
            return "";
        }
        site.snapshot();
        return ", in a snapshot";
    }

    final String name(Path path) {
        return site.path("").relativize(path).toString();
    }

    final <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
