package mistakes;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Check;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import mistakes.Start.Outcome;

/** What {@code check} said of each node of a site, to be held against a start. */
public record Verdicts(Site site, JsonNode report) {
    /** "sound", "refuses", or "other" for every verdict that promises neither. */
    public String of(Machine machine) {
        if (report.has("failure")) {
            return "other";
        }
        // Nodes are reported by cluster, and by their directory, which a mistake may have changed.
        String first = machine.get("metadata.log.dir") != null ? machine.get("metadata.log.dir") : machine.get("log.dirs").split(",")[0];
        for (JsonNode node : report.get("nodes")) {
            if (Path.of(node.get("nodePath").asText()).equals(Path.of(first))) {
                String atStart = node.path("atStart").asText();
                return atStart.equals("refuses") ? atStart : node.get("sound").asBoolean() ? "sound" : "other";
            }
        }
        throw new AssertionError("check has no verdict on " + machine + ": " + report.get("nodes"));
    }

    public Start start() throws Exception {
        Set<Machine> sound = site.machines.stream().filter(machine -> of(machine).equals("sound")).collect(Collectors.toSet());
        return new Start(site, sound, site.machines.stream().filter(machine -> !of(machine).equals("other")).collect(Collectors.toSet()));
    }

    /** Fails if a sound node does not work or loses a message, or if a node that is to refuse starts. */
    public void holdAgainst(Start start) throws Exception {
        long soundVoters = site.controllers().stream().filter(machine -> of(machine).equals("sound")).count();
        boolean mustElect = 2 * soundVoters > site.controllers().size();
        for (Machine machine : site.machines) {
            Outcome outcome = start.outcome(machine);
            boolean holds = switch (of(machine)) {
                case "refuses" -> outcome == Outcome.EXITS || outcome == Outcome.HANGS;
                // A controller outlives the lack of a quorum. A broker does not.
                case "sound" -> outcome == Outcome.WORKS || outcome != Outcome.EXITS && !machine.isBroker && !mustElect;
                default -> true;
            };
            Check.that(holds, "check says " + of(machine) + " of " + machine + ". Kafka: " + start + ". " + this);
        }
        if (site.machines.stream().allMatch(machine -> of(machine).equals("sound"))) {
            Check.that(start.replicates(true), "all nodes are sound, but a partition does not get its replicas in sync. " + this);
        }
        for (Machine broker : site.brokers()) {
            if (of(broker).equals("sound")) {
                Check.equal(Set.of(), start.lostPartitions(broker), "partitions that lost messages on the sound " + broker + ". " + this);
            }
        }
    }

    /** Whether a start could prove anything wrong. */
    public boolean promiseAnything() {
        return site.machines.stream().anyMatch(machine -> !of(machine).equals("other"));
    }

    public boolean has(String code) {
        return report.path("findings").findValuesAsText("code").contains(code);
    }

    @Override
    public String toString() {
        List<String> findings = new ArrayList<>();
        for (JsonNode finding : report.path("findings")) {
            if (!finding.get("atStart").isNull() || finding.get("severity").asText().equals("error")) {
                findings.add(finding.get("code").asText() + " on " + finding.get("nodeId") + " (" + finding.get("message").asText() + ")");
            }
        }
        return "Findings: " + (report.has("failure") ? report.get("failure") : findings);
    }
}
