import java.io.File;
import java.io.IOException;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.image.MetadataDelta;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.image.MetadataProvenance;
import org.apache.kafka.metadata.MetadataRecordSerde;

/** The least that Kafka's classes can do to print a partition at a segment's end: one delta, and one image. */
public final class ImageReplay {
    private ImageReplay() {}

    public static void main(String[] arguments) throws IOException {
        MetadataDelta delta = new MetadataDelta.Builder().setImage(MetadataImage.EMPTY).build();
        for (RecordBatch batch : FileRecords.open(new File(arguments[0]), false).batches()) {
            batch.ensureValid();
            if (batch.isControlBatch()) {
                continue;
            }
            for (Record record : batch) {
                delta.replay(MetadataRecordSerde.INSTANCE.read(new ByteBufferAccessor(record.value()), record.valueSize()).message());
            }
        }
        System.out.println(delta.apply(MetadataProvenance.EMPTY).topics().getTopic("topic-7").partitions().get(5));
    }
}
