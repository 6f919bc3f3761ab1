package dev.baton.support.records;

import dev.baton.protocol.message.Place;
import dev.baton.protocol.metadata.Id;
import org.jspecify.annotations.Nullable;

/**
 * A read of one partition.
 *
 * @param topicId if given, the read fails rather than take a later topic of the same name
 * @param waitMillis how long to wait for a first record
 * @param timeoutMillis how long to keep trying beyond that
 */
public record ReadRequest(
        String topic,
        @Nullable Id topicId,
        int partition,
        Place from,
        int limit,
        int maxBytes,
        long waitMillis,
        long timeoutMillis) {
    public ReadRequest(
            String topic, int partition, Place from, int limit, int maxBytes, long waitMillis, long timeoutMillis) {
        this(topic, null, partition, from, limit, maxBytes, waitMillis, timeoutMillis);
    }
}
