package suites;

import com.fasterxml.jackson.databind.JsonNode;
import generate.RandomRecords;
import harness.Check;
import harness.Json;
import harness.Kafka;
import harness.Runs;
import harness.Scope;
import harness.Suite;
import harness.Tier;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import oracle.Batch;
import oracle.Judge;
import oracle.KafkaRecord;
import oracle.RecordKind;
import oracle.Segments;
import org.apache.kafka.common.protocol.ApiMessage;

/** Kafka encodes random values for every record type and version; kraftlog gives the same JSON and the same bytes. */
@Runs(tier = Tier.QUICK)
public final class Records implements Suite {
    private static final int MIXED_SAMPLES = 200;
    private static final int LARGE_SAMPLES = 6;
    private static final long TIMESTAMP = 1_700_000_000_000L;

    @Override
    public void run(Scope suite) {
        for (RecordKind kind : RecordKind.ALL) {
            ApiMessage message = kind.newMessage();
            for (short version = message.lowestSupportedVersion(); version <= message.highestSupportedVersion(); version++) {
                check(suite, kind, version);
            }
        }
    }

    private static void check(Scope suite, RecordKind kind, short version) {
        String name = kind.name() + " v" + version;
        suite.test(name, test -> {
            List<KafkaRecord> samples = new RandomRecords(Scope.SEED * 31 + name.hashCode()).samples(kind, version, MIXED_SAMPLES, LARGE_SAMPLES);
            if (kind.name().equals("DELEGATION_TOKEN_RECORD") && !Kafka.atLeast("3.6")) {
                samples = unambiguous(test, samples, "requester");
            } else if (kind.name().equals("USER_SCRAM_CREDENTIAL_RECORD") && !Kafka.atLeast("3.5")) {
                samples = unambiguous(test, samples, "storedKey");
            }
            List<Batch> log = logOf(samples);
            new Judge(test, Segments.write(test.dir(), log)).records(log);
        });
    }

    /** A NoOp comes first, because a file that begins with a snapshot header is taken for a snapshot. */
    private static List<Batch> logOf(List<KafkaRecord> samples) {
        return List.of(
            new Batch(0, 1, TIMESTAMP, List.of(KafkaRecord.fromJson("NO_OP_RECORD", 0, Json.object()))),
            new Batch(1, 1, TIMESTAMP, samples));
    }

    /**
     * Kafka redefined two records without raising their version, and a few random values of an old layout are also
     * exact encodings of the new one, which has this field. No reader can tell them apart, so they are left out.
     */
    private static List<KafkaRecord> unambiguous(Scope test, List<KafkaRecord> samples, String newField) throws Exception {
        Path segment = Segments.write(test.dir().resolve("all"), logOf(samples));
        test.kraftlog("dump", segment, "--verify-encoding").ok();
        List<JsonNode> rows = test.kraftlog("dump", segment, "--from", 1, "-o", "jsonl").ok().rows();
        List<KafkaRecord> kept = IntStream.range(0, samples.size())
            .filter(index -> !rows.get(index).get("data").has(newField)).mapToObj(samples::get).toList();
        Check.that(kept.size() * 10 > samples.size() * 9, "only " + kept.size() + " of " + samples.size() + " are read in the old layout");
        return kept;
    }
}
