package dev.baton.protocol.message;

import java.util.List;

/**
 * How far a restore has come.
 *
 * @param awaitedBrokers those whose disks are not accounted for yet
 * @param partitions the first of those that are still offline
 * @param notes what it found that differs from the backup
 */
public record RestoreStatus(
        boolean complete,
        List<Integer> awaitedBrokers,
        int offlinePartitions,
        List<Waiting> partitions,
        List<String> notes) {
    /** An offline partition. One that needs the operator stays so until an election is forced. */
    public record Waiting(String topic, int partition, boolean needsOperator, String reason) {}
}
