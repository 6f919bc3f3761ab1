package dev.baton.protocol.metadata;

import org.jspecify.annotations.Nullable;

/**
 * A registered broker.
 *
 * @param version the release that it runs
 * @param storageId names its data folder; a new one means that the old data is gone
 * @param incarnation the metadata version at which this run of the process registered
 * @param bootId a random number by which the process knows its own registration
 * @param live false while it is fenced, when it leads nothing and is in no ISR
 */
public record Broker(
        int id,
        @Nullable String rack,
        String url,
        String version,
        Id storageId,
        long incarnation,
        long bootId,
        boolean live) {
    public Broker withLive(boolean nowLive) {
        return new Broker(id, rack, url, version, storageId, incarnation, bootId, nowLive);
    }
}
