package suites;

import static startup.Trial.test;

import harness.Check;
import harness.Dirs;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import oracle.KafkaRecord;
import startup.Batches;
import startup.Embedded;
import startup.Trial;

/** What {@code check} says that Kafka does with damaged segments, snapshots and side files. */
@Runs(tier = Tier.FULL, since = "3.9")
public final class StartsOnDamage implements Suite {
    @Override
    public void run(Scope suite) throws Exception {
        cuts(suite);
        unsummedFields(suite);
        gaps(suite);
        sideFiles(suite);
        snapshots(suite);
    }

    private static void cuts(Scope suite) throws Exception {
        test(suite, "a torn last batch", trial -> {
            trial.spoil(trial.lastBatch().baseOffset(), batch -> batch.limit(batch.limit() - 3));
            trial.loses("torn-tail");
            Check.equal(trial.lastBatch().baseOffset(), trial.resumedAt(), "where Kafka cut");
        });
        test(suite, "a torn segment before another", trial -> {
            trial.roll(trial.after(trial.offsetOf("late")));
            trial.spoil(trial.offsetOf("late"), batch -> batch.limit(20));
            Check.contains(trial.loses("torn-tail", "late", "last"), "(last)");
        });
        test(suite, "a torn segment without an index, before another", trial -> {
            trial.roll(trial.after(trial.offsetOf("late")));
            trial.spoil(trial.offsetOf("late"), batch -> batch.limit(20));
            Files.delete(trial.file("00000000000000000000.index"));
            trial.unsure("torn-tail", "refuses");
        });
        test(suite, "a zeroed tail", trial -> {
            trial.spoil(trial.lastBatch().baseOffset(), batch -> Arrays.fill(batch.array(), (byte) 0));
            trial.loses("zeroed-tail");
            Check.equal(trial.lastBatch().baseOffset(), trial.resumedAt(), "where Kafka cut");
        });
        test(suite, "a bad checksum under the snapshot", trial -> {
            trial.spoil(trial.offsetOf("early"), batch -> Batches.flip(batch, Batches.RECORDS + 9, 0));
            Check.contains(trial.loses("bad-crc", "late", "last"), "(late, last)");
            Check.equal(trial.specimen.newerSnapshot(), trial.resumedAt(), "where Kafka resumed");
        });
        test(suite, "a bad checksum under a snapshot that ends the log", trial -> {
            trial.cut(trial.specimen.newerSnapshot());
            trial.spoil(trial.offsetOf("early"), batch -> Batches.flip(batch, Batches.RECORDS + 9, 0));
            trial.predicted("bad-crc", "starts", trial.config());
            Check.equal(trial.specimen.image().topics().getTopic("early").id(),
                Embedded.start(trial.scope, trial.controller).image().topics().getTopic("early").id(), "the topic in the damaged batch");
        });
        test(suite, "zeros in mid-segment", trial -> {
            trial.spoil(trial.offsetOf("late"), batch -> Arrays.fill(batch.array(), (byte) 0));
            Check.contains(trial.loses("garbage", "late", "last"), "(last)");
        });
    }

    private static void unsummedFields(Scope suite) throws Exception {
        for (int position : List.of(Batches.LENGTH, Batches.LENGTH + 3, Batches.MAGIC)) {
            test(suite, "wrong framing at byte " + position, trial -> {
                trial.spoil(trial.offsetOf("last"), batch -> Batches.flip(batch, position, 1));
                Check.contains(trial.loses("bad-framing", "last"), "(last)");
                Check.equal(trial.offsetOf("last"), trial.resumedAt(), "where Kafka cut");
            });
        }
        test(suite, "a magic byte of 3", trial -> {
            trial.spoil(trial.offsetOf("last"), batch -> batch.put(Batches.MAGIC, (byte) 3));
            trial.refuses("bad-framing");
        });
        test(suite, "a magic byte of 3 under the snapshot", trial -> {
            trial.spoil(trial.offsetOf("quiet"), batch -> batch.put(Batches.MAGIC, (byte) 3));
            trial.starts("bad-framing");
        });
        test(suite, "an offset beyond the segment's range", trial -> {
            trial.spoil(trial.offsetOf("early"), batch -> Batches.flip(batch, Batches.OFFSET + 2, 0));
            trial.refuses("bad-offset");
        });
        test(suite, "an offset that is a little too low", trial -> {
            trial.spoil(trial.offsetOf("early"), batch -> batch.putLong(Batches.OFFSET, 1));
            trial.unsure("bad-offset", "starts");
        });
        test(suite, "an offset past the log's end", trial -> {
            trial.spoil(trial.offsetOf("early"), batch -> Batches.flip(batch, Batches.OFFSET + 6, 2));
            trial.unsure("bad-offset", "refuses");
        });
        test(suite, "a low offset in a batch that Kafka indexes", trial -> {
            trial.append(Collections.nCopies(200, Trial.record("NO_OP_RECORD", "{}")).toArray(KafkaRecord[]::new));
            Batches.edit(trial.segment(0), batches -> indexed(batches).get(1).putLong(Batches.OFFSET, 1));
            trial.unsure("bad-offset", "loses");
        });
        test(suite, "batches that are there twice", trial -> {
            long first = trial.offsetOf("late");
            Batches.edit(trial.segment(0), batches -> batches.addAll(batches.stream().filter(batch -> batch.getLong(Batches.OFFSET) >= first).toList()));
            trial.unsure("offsets-go-back", "refuses");
        });
        test(suite, "epochs that go back", trial -> {
            long first = trial.offsetOf("late");
            Batches.edit(trial.segment(0), batches -> batches.stream().filter(batch -> batch.getLong(Batches.OFFSET) >= first)
                .forEach(batch -> batch.putInt(Batches.EPOCH, 1)));
            trial.starts("epoch-goes-back");
        });
        test(suite, "a negative epoch in the last batch", trial -> {
            trial.spoil(trial.lastBatch().baseOffset(), batch -> batch.putInt(Batches.EPOCH, -5));
            trial.starts("bad-epoch");
        });
        test(suite, "an epoch above the quorum's", trial -> {
            trial.spoil(trial.offsetOf("quiet"), batch -> Batches.flip(batch, Batches.EPOCH + 2, 2));
            Check.that(trial.starts("bad-epoch").image().provenance().lastContainedEpoch() > 1024, "the epoch did not jump");
        });
        test(suite, "an epoch below its neighbours'", trial -> {
            trial.spoil(trial.offsetOf("late"), batch -> batch.putInt(Batches.EPOCH, 0));
            trial.starts("bad-epoch");
        });
    }

    /** The batches that get an index entry, one for every 4 KiB. */
    private static List<ByteBuffer> indexed(List<ByteBuffer> batches) {
        List<ByteBuffer> indexed = new ArrayList<>();
        int since = 0;
        for (ByteBuffer batch : batches) {
            if (since > 4096) {
                indexed.add(batch);
                since = 0;
            }
            since += batch.limit();
        }
        return indexed;
    }

    private static void gaps(Scope suite) throws Exception {
        test(suite, "no last segment", trial -> {
            trial.roll(trial.offsetOf("last"));
            Files.delete(trial.segment(trial.offsetOf("last")));
            trial.loses("log-ends-early", "last");
        });
        test(suite, "without the files that may go when the volume is full", trial -> {
            trial.roll(trial.offsetOf("quiet"));
            Files.delete(trial.segment(0));
            Files.delete(trial.snapshot(trial.specimen.olderSnapshot()));
            Check.equal(0, trial.check(trial.config()).get("errors").asInt(), "the errors");
            Check.equal("starts", trial.observe(), "Kafka's start");
        });
        test(suite, "no segment at all", trial -> {
            Files.delete(trial.segment(0));
            trial.loses("log-ends-early", "late", "last");
        });
        test(suite, "a gap under the snapshot", trial -> {
            trial.drop(trial.offsetOf("quiet"), trial.after(trial.offsetOf("quiet")));
            trial.starts("gap");
        });
        test(suite, "a gap on which nothing depends", trial -> {
            trial.cut(trial.after(trial.offsetOf("last")));
            trial.drop(trial.offsetOf("late"), trial.offsetOf("last"));
            trial.loses("gap", "late");
        });
        test(suite, "a gap on which a record depends", trial -> {
            trial.drop(trial.offsetOf("late"), trial.offsetOf("last"));
            trial.refuses("gap");
        });
        test(suite, "no snapshot reaches the log's start", trial -> {
            trial.drop(0, trial.offsetOf("last"));
            trial.refuses("missing-start");
        });
        test(suite, "a log that ends before the snapshot", trial -> {
            trial.cut(trial.offsetOf("quiet"));
            trial.loses("snapshot-ahead", "late", "last");
            Check.equal(trial.specimen.newerSnapshot(), trial.resumedAt(), "where Kafka resumed");
        });
    }

    private static void sideFiles(Scope suite) throws Exception {
        test(suite, "missing indexes", trial -> {
            Files.delete(trial.file("00000000000000000000.index"));
            Files.delete(trial.file("00000000000000000000.timeindex"));
            trial.starts("stale-index");
        });
        test(suite, "a wrong index", trial -> {
            Files.write(trial.file("00000000000000000000.index"), ByteBuffer.allocate(8).putInt(5).putInt(77).array());
            trial.starts("stale-index");
        });
        test(suite, "an epoch checkpoint that is behind", trial -> {
            Files.writeString(trial.file("leader-epoch-checkpoint"), "0\n1\n1 0\n");
            trial.starts("stale-epoch-checkpoint");
        });
        for (List<String> file : List.of(
            List.of("quorum-state", ""), List.of("quorum-state", "{\"leaderId\":"), List.of("leader-epoch-checkpoint", "0\n3\n1 0\n"),
            List.of("partition.metadata", "version: 0\n"), List.of("partition.metadata", "version: 0\ntopic_id: 5Yr1SIgYQz-b-dgRabWx4g"))) {
            test(suite, "a malformed " + file.get(0) + " of " + file.get(1).length() + " bytes", trial -> {
                Files.writeString(trial.file(file.get(0)), file.get(1));
                trial.refuses("bad-side-file");
            });
        }
        for (String name : List.of("copy.log", "copy.index", "copy.snapshot", "copy.checkpoint", "copy.checkpoint.part")) {
            test(suite, "a file named " + name, trial -> {
                Files.writeString(trial.file(name), "");
                trial.refuses("foreign-file");
            });
        }
        test(suite, "a file named 777.log", trial -> {
            Files.writeString(trial.file("777.log"), "");
            trial.unsure("foreign-file", "stalls");
        });
        test(suite, "leftovers", trial -> {
            Path partial = Files.copy(trial.newestSnapshot(), trial.file("00000000000000009999-0000000002-77.checkpoint.part"));
            Path deleted = Files.copy(trial.segment(0), trial.file("00000000000000000000.log.deleted"));
            trial.starts("leftovers");
            Check.that(Files.notExists(partial) && Files.notExists(deleted), "the files are still there");
        });
        test(suite, "a bad checksum in what formatting wrote", trial -> {
            Files.delete(trial.newestSnapshot());
            Files.delete(trial.snapshot(trial.specimen.olderSnapshot()));
            List<Path> written = Dirs.list(trial.controller.dir(), "bootstrap.checkpoint");
            Batches.edit(written.isEmpty() ? trial.snapshot(0) : written.get(0), batches -> Batches.flip(batches.get(1), Batches.RECORDS + 9, 0));
            trial.refuses("bootstrap-damaged");
        });
        test(suite, "an empty bootstrap.checkpoint", trial -> {
            Batches.write(trial.controller.dir().resolve("bootstrap.checkpoint"), List.of());
            trial.refuses("bootstrap-damaged");
        });
        test(suite, "an empty checkpoint at offset 0, under newer ones", trial -> {
            Batches.write(trial.file("00000000000000000000-0000000000.checkpoint"), List.of());
            trial.starts("bootstrap-damaged");
        });
    }

    private static void snapshots(Scope suite) throws Exception {
        test(suite, "a bad checksum in the newest snapshot", trial -> {
            Batches.edit(trial.newestSnapshot(), batches -> Batches.flip(batches.get(1), Batches.RECORDS + 9, 0));
            trial.refuses("snapshot-damaged");
        });
        test(suite, "a bad checksum in an older snapshot", trial -> {
            Batches.edit(trial.snapshot(trial.specimen.olderSnapshot()), batches -> Batches.flip(batches.get(1), Batches.RECORDS + 9, 0));
            trial.starts("snapshot-damaged");
        });
        test(suite, "a snapshot that ends inside its footer", trial -> {
            Batches.edit(trial.newestSnapshot(), batches -> batches.get(batches.size() - 1).limit(Batches.RECORDS));
            trial.starts("snapshot-damaged");
        });
        test(suite, "a snapshot that ends in zeros", trial -> {
            Batches.edit(trial.newestSnapshot(), batches -> Arrays.fill(batches.get(batches.size() - 1).array(), (byte) 0));
            trial.refuses("snapshot-damaged");
        });
        test(suite, "a snapshot with partitions of no topic", trial -> {
            trial.thinSnapshot(row -> row.at("/data/name").asText().equals("quiet"));
            trial.refuses("snapshot-damaged");
        });
        test(suite, "a snapshot named for an earlier epoch", trial -> {
            Files.move(trial.newestSnapshot(), trial.file("%020d-0000000001.checkpoint".formatted(trial.specimen.newerSnapshot())));
            trial.starts("snapshot-misnamed");
        });
        test(suite, "an empty snapshot", trial -> {
            Batches.edit(trial.newestSnapshot(), List::clear);
            trial.refuses("snapshot-no-header");
        });
        test(suite, "a snapshot without its header", trial -> {
            Batches.edit(trial.newestSnapshot(), batches -> batches.remove(0));
            trial.refuses("snapshot-no-header");
        });
        test(suite, "a snapshot that lacks only its footer", trial -> {
            Batches.edit(trial.newestSnapshot(), batches -> batches.remove(batches.size() - 1));
            trial.starts("snapshot-no-footer");
        });
        test(suite, "a snapshot that lacks its footer and a topic", trial -> {
            dropFromSnapshot(trial, "quiet");
            Batches.edit(trial.newestSnapshot(), batches -> batches.remove(batches.size() - 1));
            Check.contains(trial.loses("snapshot-no-footer", "quiet"), "topic quiet");
        });
        test(suite, "a snapshot that lacks a topic", trial -> {
            dropFromSnapshot(trial, "quiet");
            Check.contains(trial.loses("snapshot-differs", "quiet"), "topic quiet");
        });
        test(suite, "a snapshot that lacks a topic which a later record names", trial -> {
            dropFromSnapshot(trial, "early");
            trial.refuses("snapshot-differs");
        });
        test(suite, "a snapshot named for an epoch above the log's", trial -> {
            Files.move(trial.newestSnapshot(), trial.file("%020d-0000000009.checkpoint".formatted(trial.specimen.newerSnapshot())));
            Check.contains(trial.loses("snapshot-ahead", "late", "last"), "(late, last)");
        });
    }

    private static void dropFromSnapshot(Trial trial, String topic) throws Exception {
        String id = trial.specimen.image().topics().getTopic(topic).id().toString();
        trial.thinSnapshot(row -> row.at("/data/topicId").asText().equals(id));
    }
}
