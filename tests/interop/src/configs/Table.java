package configs;

import harness.Scope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** kraftlog's table of config keys, taken apart by release. */
public final class Table {
    private static final Path FILE = Scope.ROOT.resolve("src/release/config-keys.tsv");
    private static final String HEADER = "scope\tname\tsince\tuntil\ttype\tdefault\trules\tplace\tsynonyms";

    /** Such as "3.9", oldest first. */
    private final List<String> releases;
    private final Map<String, Map<String, String>> byRelease = new HashMap<>();

    public Table() throws IOException {
        releases = Files.readAllLines(Scope.ROOT.resolve("tests/interop/versions")).stream()
            .map(version -> version.replaceFirst("\\.\\d+$", "")).toList();
        releases.forEach(release -> byRelease.put(release, new TreeMap<>()));
        for (String row : Files.readAllLines(FILE).stream().skip(1).toList()) {
            String[] cells = row.split("\t", 5);
            for (String release : releases.subList(releases.indexOf(cells[2]), releases.indexOf(cells[3]) + 1)) {
                byRelease.get(release).put(cells[0] + "\t" + cells[1], cells[4]);
            }
        }
    }

    /** In the form of {@link Definitions#all}. */
    public Map<String, String> of(String release) {
        return byRelease.get(release);
    }

    /** Replaces one release's keys, and writes a row for each run of releases that agree on a key. */
    public void save(String release, Map<String, String> keys) throws IOException {
        byRelease.put(release, keys);
        TreeSet<String> names = new TreeSet<>();
        byRelease.values().forEach(each -> names.addAll(each.keySet()));
        List<String> rows = new ArrayList<>(List.of(HEADER));
        for (String name : names) {
            int first = 0;
            while (first < releases.size()) {
                String columns = of(releases.get(first)).get(name);
                int last = first;
                while (columns != null && last + 1 < releases.size() && columns.equals(of(releases.get(last + 1)).get(name))) {
                    last++;
                }
                if (columns != null) {
                    rows.add(String.join("\t", name, releases.get(first), releases.get(last), columns));
                }
                first = last + 1;
            }
        }
        Files.write(FILE, rows);
    }
}
