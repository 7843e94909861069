package configs;

import harness.Kafka;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import oracle.Reflect;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;

/** The config keys of the release on the classpath, in the words of {@code src/release/config-keys.tsv}. */
public final class Definitions {
    private static final String NOTHING = "-";
    /** How the validators of compression levels describe themselves. */
    private static final Pattern LEVELS = Pattern.compile("\\[(-?\\d+),\\.\\.\\.,(-?\\d+)\\](?: or (-?\\d+))?");

    private Definitions() { }

    /** From "scope TAB name" to the columns after the releases. */
    public static Map<String, String> all() {
        Map<String, String> rows = new TreeMap<>();
        Map<String, String> modes = updateModes();
        Map<String, ConfigKey> inFile = broker();
        storedOnly().forEach((name, key) -> rows.put("broker\t" + name, columns(key, "stored-only", NOTHING)));
        inFile.forEach((name, key) -> rows.put("broker\t" + name, columns(key, modes.getOrDefault(name, "file-only"), NOTHING)));
        topic().forEach((name, key) -> rows.put("topic\t" + name, columns(key, "stored-only", synonyms(name))));
        Kafka.findClass("org.apache.kafka.coordinator.group.GroupConfig").ifPresent(type ->
            definedIn(type).forEach((name, key) -> rows.put("group\t" + name, columns(key, "stored-only", NOTHING))));
        Kafka.findClass("org.apache.kafka.server.metrics.ClientMetricsConfigs").ifPresent(type ->
            definedIn(type).forEach((name, key) -> rows.put("client-metrics\t" + name, columns(key, "stored-only", NOTHING))));
        return rows;
    }

    /** The keys of a server.properties. */
    public static Map<String, ConfigKey> broker() {
        return ((ConfigDef) Reflect.call(scalaObject("kafka.server.KafkaConfig").orElseThrow(), "configDef")).configKeys();
    }

    public static Map<String, ConfigKey> topic() {
        return definedIn(scalaObject("kafka.log.LogConfig").orElseGet(() -> Kafka.firstClass("org.apache.kafka.storage.internals.log.LogConfig")));
    }

    /** The replication throttles, which are no part of a server.properties. */
    private static Map<String, ConfigKey> storedOnly() {
        Object holder = scalaObject("kafka.server.DynamicConfig$Broker")
            .orElseGet(() -> Kafka.firstClass("org.apache.kafka.server.config.DynamicConfig$Broker"));
        return definedIn(holder);
    }

    private static Map<String, ConfigKey> definedIn(Object holder) {
        for (String field : List.of("CONFIG", "CONFIG_DEF", "BROKER_CONFIGS", "brokerConfigs", "brokerConfigDef", "configDef", "kafka$log$LogConfig$$configDef")) {
            if (Reflect.field(holder, field).orElse(null) instanceof ConfigDef definition) {
                return definition.configKeys();
            }
        }
        throw new IllegalStateException(holder + " holds no ConfigDef");
    }

    private static Map<String, String> updateModes() {
        Object holder = Kafka.findClass("org.apache.kafka.server.config.DynamicBrokerConfig").map(Object.class::cast)
            .orElseGet(() -> scalaObject("kafka.server.DynamicBrokerConfig").orElseThrow());
        Map<String, String> modes = new TreeMap<>();
        ((Map<?, ?>) Reflect.call(holder, "dynamicConfigUpdateModes")).forEach((name, mode) -> modes.put((String) name, (String) mode));
        return modes;
    }

    /** The broker keys that a topic key falls back on, the strongest first. */
    private static String synonyms(String name) {
        Object all = Kafka.findClass("org.apache.kafka.server.config.ServerTopicConfigSynonyms")
            .flatMap(type -> Reflect.field(type, "ALL_TOPIC_CONFIG_SYNONYMS"))
            .orElseGet(() -> Reflect.call(scalaObject("kafka.log.LogConfig").orElseThrow(), "AllTopicConfigSynonyms"));
        if (((Map<?, ?>) all).get(name) instanceof List<?> synonyms) {
            return synonyms.stream().map(synonym -> (String) Reflect.call(synonym, "name")).collect(Collectors.joining(","));
        }
        return NOTHING;
    }

    private static Optional<Object> scalaObject(String name) {
        return Kafka.findClass(name + "$").flatMap(type -> Reflect.field(type, "MODULE$"));
    }

    private static String columns(ConfigKey key, String place, String synonyms) {
        List<String> rules = rules(key.validator);
        return String.join("\t", key.type.name().toLowerCase(Locale.ROOT), defaultOf(key),
            rules.isEmpty() ? NOTHING : String.join(" ", rules), place, synonyms);
    }

    private static String defaultOf(ConfigKey key) {
        if (!key.hasDefault() || key.defaultValue == null) {
            return NOTHING;
        }
        return ConfigDef.convertToString(key.defaultValue, key.type);
    }

    private static List<String> rules(ConfigDef.Validator validator) {
        List<String> rules = new ArrayList<>();
        if (validator == null) {
            return rules;
        }
        switch (validator.getClass().getSimpleName()) {
            case "Range" -> rules.add("range=" + bound(validator, "min") + ".." + bound(validator, "max"));
            case "ValidString" -> rules.add("one-of=" + choices(validator));
            case "CaseInsensitiveValidString" -> rules.add("any-case=" + choices(validator));
            case "NonEmptyString" -> rules.add("not-empty");
            case "NonNullValidator" -> { }
            case "ThrottledReplicaListValidator", "ThrottledReplicaListValidator$" -> rules.add("replica-list");
            case "CompositeValidator" -> {
                for (Object part : (List<?>) Reflect.field(validator, "validators").orElseThrow()) {
                    rules.addAll(rules((ConfigDef.Validator) part));
                }
            }
            case "ValidList" -> {
                String choices = choices(Reflect.field(validator, "validString").orElseThrow());
                rules.add(choices.isEmpty() ? "no-empty-item" : "one-of=" + choices);
                if (Reflect.field(validator, "isEmptyAllowed").orElse(true).equals(false)) {
                    rules.add("not-empty");
                }
            }
            default -> {
                Matcher levels = LEVELS.matcher(validator.toString());
                if (levels.matches()) {
                    String extra = levels.group(3) == null ? "" : "," + levels.group(3) + ".." + levels.group(3);
                    rules.add("range=" + levels.group(1) + ".." + levels.group(2) + extra);
                } else if (validator.toString().contains("remote.log.manager.thread.pool.size")) {
                    // In 3.9, two pools take -1 to mean the size that this other key gives.
                    rules.add("range=-1..-1,1..");
                } else {
                    rules.add("other");
                }
            }
        }
        return rules;
    }

    private static String bound(Object range, String name) {
        try {
            java.lang.reflect.Field field = range.getClass().getDeclaredField(name);
            field.setAccessible(true);
            return Optional.ofNullable(field.get(range)).map(String::valueOf).orElse("");
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private static String choices(Object validator) {
        Collection<?> choices = (Collection<?>) Reflect.field(validator, "validStrings").orElseThrow();
        return String.join(",", new TreeSet<>(choices.stream().map(String::valueOf).toList()));
    }
}
