package dev.baton.protocol.metadata;

import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.error.Problem;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A topic and its partitions.
 *
 * @param config only what was set; {@link #setting} adds the defaults
 * @param createdBy the id of the request that made it, by which a resend of that request knows its own work
 */
public record Topic(
        String name,
        Id id,
        int replicationFactor,
        Map<String, Long> config,
        List<Partition> partitions,
        long createdBy) {
    public static final int MAX_PARTITIONS = 10_000;

    private static final Pattern NAME = Pattern.compile("(?!\\.\\.?$|__)[A-Za-z0-9._-]{1,249}");

    /** Returns the name, or throws an {@code invalid_request} problem if no user's topic may have it. */
    public static String checkName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw ErrorCode.INVALID_REQUEST
                    .because("A topic's name has 1 to 249 of the characters A-Z, a-z, 0-9, '.', '_' and '-'."
                            + " It cannot be '.' or '..', or start with '__'.")
                    .exception();
        }
        return name;
    }

    public static Problem unknown(String name) {
        return ErrorCode.UNKNOWN_TOPIC.because(
                "There is no topic '" + name + "'. Create it with: PUT /v1/topics/" + name);
    }

    public long setting(TopicSetting setting) {
        Long value = config.get(setting.key());
        return value != null ? value : setting.defaultFor(replicationFactor);
    }

    public int minIsr() {
        return (int) setting(TopicSetting.MIN_INSYNC_REPLICAS);
    }

    /** Throws an {@code unknown_partition} problem if the topic has no such partition. */
    public PartitionId partitionId(int index) {
        if (index < 0 || index >= partitions.size()) {
            throw ErrorCode.UNKNOWN_PARTITION
                    .because("Topic '" + name + "' has no partition " + index + ". Use one from 0 to "
                            + (partitions.size() - 1) + ".")
                    .exception();
        }
        return new PartitionId(id, index);
    }

    /** The partition's name for people, such as {@code orders-0}. */
    public String label(int index) {
        return name + "-" + index;
    }

    Topic withPartitions(List<Partition> changed) {
        return new Topic(name, id, replicationFactor, config, List.copyOf(changed), createdBy);
    }
}
