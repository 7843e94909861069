package administered;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import oracle.Reflect;
import org.apache.kafka.image.MetadataImage;

/** Kafka's own view of the topics, replicas, configs, quotas and ACLs, as sorted lines without ids. */
public final class Essence {
    private Essence() { }

    public static List<String> of(MetadataImage image) {
        List<String> lines = new ArrayList<>();
        image.topics().topicsByName().forEach((name, topic) -> topic.partitions().forEach((index, partition) ->
            lines.add(name + "-" + index + " " + Arrays.toString(partition.replicas))));
        image.configs().resourceData().forEach((resource, configs) ->
            configs.data().forEach((key, value) -> lines.add(resource + " " + key + "=<" + value + ">")));
        image.clientQuotas().entities().forEach((entity, quotas) -> ((Map<?, ?>) Reflect.field(quotas, "quotas").orElseThrow())
            .forEach((key, value) -> lines.add(new TreeMap<>(entity.entries()) + " " + key + "=" + value)));
        image.acls().acls().values().forEach(acl -> lines.add(acl.toBinding().toString()));
        return lines.stream().sorted().toList();
    }
}
