package disaster;

import com.fasterxml.jackson.databind.JsonNode;
import disaster.Readers.Commit;
import disaster.Writers.Message;
import harness.Check;
import harness.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.metadata.PartitionRegistration;

/** Judges a recovered cluster through Kafka's clients, and then by its disks. */
final class Verdict {
    /**
     * The state of things just before the recovery.
     *
     * @param given the disks that kraftlog is given
     * @param all those, and the disks of a broker that comes back late
     * @param overwritten the messages whose offsets were used again after an unclean election
     */
    record Before(List<Message> acknowledged, Disks given, Disks all, List<Message> overwritten) { }

    private static final int EXAMPLES = 5;

    private final Site site;
    private final Writers writers;
    private final Readers readers;
    private final Before before;
    private final JsonNode plan;
    private Map<TopicPartition, NavigableMap<Long, String>> read;

    Verdict(Site site, Writers writers, Readers readers, Before before, JsonNode plan) {
        this.site = site;
        this.writers = writers;
        this.readers = readers;
        this.before = before;
        this.plan = plan;
    }

    /** Returns a line of counts. */
    String judge() throws Exception {
        site.settle();
        // This comes before any new write, whose timestamp would save its segment.
        for (Node broker : site.runningBrokers()) {
            site.server(broker).applyRetention();
        }
        List<TopicPartition> partitions = site.partitions().keySet().stream().filter(each -> !each.topic().startsWith("__")).toList();
        List<Message> fresh = writeAnew(partitions);
        site.note("read everything");
        read = readers.readAll(partitions, "read_uncommitted");
        String counts = heldMessagesAreRead();
        requireNone(fresh.stream().filter(message -> !isRead(message)).toList(), "new messages were acknowledged, and are not there");
        transactionsKeepTheirEndings(readers.readAll(partitions, "read_committed"));
        for (String group : Readers.GROUPS.keySet()) {
            groupGoesOn(group);
        }
        internalTopicsAreCompacted();
        site.settle();
        Map<TopicPartition, PartitionRegistration> assignments = site.partitions();
        site.halt();
        for (Node broker : site.cluster.brokers()) {
            diskIsSound(broker, assignments, fresh);
        }
        return counts;
    }

    /** Each transactional id also aborts what it had left open. */
    private List<Message> writeAnew(List<TopicPartition> partitions) throws Exception {
        writers.stopBackdating();
        for (int producer = 0; producer < 3; producer++) {
            writers.write(partitions);
        }
        for (String id : Writers.TRANSACTIONAL_IDS) {
            writers.transact(id, partitions, Writers.Ending.COMMIT, producer -> { });
        }
        return writers.acknowledged().stream().skip(before.acknowledged().size()).toList();
    }

    private String heldMessagesAreRead() {
        List<Message> held = before.acknowledged().stream().filter(before.all()::hold).toList();
        Check.that(!held.isEmpty(), "the disks held no message, so the trial shows nothing");
        List<Message> lost = held.stream().filter(message -> !isRead(message)).toList();
        requireNone(lost.stream().filter(message -> before.given().hold(message) && !before.overwritten().contains(message)).toList(),
            "of " + held.size() + " acknowledged messages were on the disks that kraftlog was given, and are lost");
        requireNone(lost.stream().filter(message -> !isNamedByPlan(message)).toList(), "messages are lost that the plan did not name");
        return "%d acknowledged, %d held, %d read, %d named as lost".formatted(
            before.acknowledged().size(), held.size(), held.size() - lost.size(), lost.size());
    }

    private boolean isNamedByPlan(Message message) {
        boolean isOverwritten = before.overwritten().contains(message);
        for (JsonNode risk : plan.path("atRisk")) {
            boolean covers = (risk.get("topic").isNull() || risk.get("topic").asText().equals(message.partition().topic()))
                && (risk.get("partition").isNull() || risk.get("partition").asInt() == message.partition().partition())
                && (risk.get("fromOffset").isNull() || risk.get("fromOffset").asLong() <= message.offset());
            if (covers && risk.get("reason").asText().equals(isOverwritten ? "diverged" : "unseen-broker")) {
                return true;
            }
        }
        return false;
    }

    private void transactionsKeepTheirEndings(Map<TopicPartition, NavigableMap<Long, String>> committed) {
        requireNone(writers.acknowledged().stream().filter(message -> isRead(message) && !isIn(committed, message)).toList(),
            "committed messages are hidden from read_committed");
        requireNone(writers.uncommitted().stream().filter(message -> isIn(committed, message)).toList(),
            "messages of aborted transactions are shown to read_committed");
    }

    private void groupGoesOn(String group) throws Exception {
        site.note("group " + group + " goes on");
        Map<TopicPartition, Long> wanted = new HashMap<>();
        for (Commit commit : readers.commits()) {
            if (commit.group().equals(group) && before.given().hold(commit)) {
                wanted.put(commit.partition(), commit.offset());
            }
        }
        // Where messages went with a disk, an offset may lie beyond the log, or in other messages.
        wanted.keySet().removeAll(before.acknowledged().stream().filter(message -> !isRead(message)).map(Message::partition).collect(Collectors.toSet()));
        Map<TopicPartition, OffsetAndMetadata> stored;
        try (Admin admin = site.admin()) {
            stored = admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
        }
        wanted.forEach((partition, offset) -> Check.equal(offset, stored.containsKey(partition) ? stored.get(partition).offset() : null,
            "the offset of group " + group + " in " + partition));
        Map<TopicPartition, Long> first = readers.resume(group, wanted.keySet());
        wanted.forEach((partition, offset) -> Check.equal(read.get(partition).ceilingKey(offset), first.get(partition),
            "the first message that group " + group + " reads in " + partition));
    }

    private void internalTopicsAreCompacted() {
        for (String topic : List.of(Site.OFFSETS_TOPIC, "__transaction_state")) {
            Object policy = site.image().configs().configProperties(new ConfigResource(ConfigResource.Type.TOPIC, topic)).get("cleanup.policy");
            Check.equal("compact", policy, "the cleanup.policy of " + topic);
        }
    }

    /** Every replica has all that was read, no log's epoch goes back, and no producer id was handed out twice. */
    private void diskIsSound(Node broker, Map<TopicPartition, PartitionRegistration> assignments, List<Message> fresh) throws Exception {
        Disks disks = Disks.of(List.of(broker));
        requireNone(writers.acknowledged().stream().filter(this::isRead)
            .filter(message -> Site.ids(assignments.get(message.partition()).replicas).contains(broker.id()))
            .filter(message -> disks.copiesOf(message).stream().noneMatch(copy -> copy.folder().equals(message.partition().toString()))).toList(),
            "messages are missing on broker " + broker.id() + ", which is in their ISR");
        Map<String, Integer> epochs = new HashMap<>();
        for (Disks.Entry entry : disks.entries()) {
            Integer previous = epochs.put(entry.folder(), entry.epoch());
            Check.that(previous == null || previous <= entry.epoch(), "on broker " + broker.id() + ", epoch " + previous + " comes before " + entry);
        }
        Set<Long> used = before.all().entries().stream().map(Disks.Entry::producerId).collect(Collectors.toSet());
        List<Disks.Entry> reusing = new ArrayList<>();
        fresh.forEach(message -> reusing.addAll(disks.copiesOf(message)));
        reusing.removeIf(entry -> entry.isTransactional() || !used.contains(entry.producerId()));
        requireNone(reusing, "new messages have the id of an earlier producer");
    }

    private boolean isRead(Message message) {
        return isIn(read, message);
    }

    private static boolean isIn(Map<TopicPartition, NavigableMap<Long, String>> logs, Message message) {
        return logs.containsKey(message.partition()) && message.value().equals(logs.get(message.partition()).get(message.offset()));
    }

    static void requireNone(List<?> found, String complaint) {
        Check.that(found.isEmpty(), found.size() + " " + complaint + ", such as " + found.subList(0, Math.min(EXAMPLES, found.size())));
    }
}
