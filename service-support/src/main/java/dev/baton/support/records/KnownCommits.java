package dev.baton.support.records;

import dev.baton.protocol.metadata.Metadata;
import dev.baton.protocol.metadata.PartitionId;
import java.util.HashMap;
import java.util.Map;

/**
 * For each partition, the end of what this node has acknowledged or shown. Reads carry it to the leader, which may be
 * too new to know it, so that they never see less.
 */
public final class KnownCommits {
    private final Map<PartitionId, Long> ends = new HashMap<>();

    public long of(PartitionId partition) {
        return ends.getOrDefault(partition, 0L);
    }

    public void raise(PartitionId partition, long offset) {
        ends.merge(partition, offset, Math::max);
    }

    void forgetAllBut(Metadata metadata) {
        ends.keySet().removeIf(partition -> !metadata.topics().containsKey(partition.topic()));
    }
}
