package dev.baton.support.records;

import dev.baton.protocol.message.Place;

/**
 * A read of one partition.
 *
 * @param waitMillis how long to wait for a first record
 * @param timeoutMillis how long to keep trying beyond that
 */
public record ReadRequest(
        String topic, int partition, Place from, int limit, int maxBytes, long waitMillis, long timeoutMillis) {}
