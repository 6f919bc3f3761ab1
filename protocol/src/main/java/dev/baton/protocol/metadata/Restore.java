package dev.baton.protocol.metadata;

import java.util.List;

/**
 * The restore from which this metadata descends. Versions before and after it share no history.
 *
 * @param replacedCluster the empty cluster that the controllers had formed, whose nodes may come along
 * @param layoutVersion the version of the latest {@link Layout} that it has learnt
 * @param epoch the leader epoch of the partitions that have had no leader since; it is above any from before
 * @param accounted the brokers whose logs all belong to a partition, or have been reported
 * @param notes what it found that differs from the backup
 */
public record Restore(
        Id id, Id replacedCluster, long layoutVersion, int epoch, List<Integer> accounted, List<String> notes) {
    /** Whether the partition's leader is still to be chosen by what its replicas hold. */
    public boolean awaits(Partition row) {
        return row.leader() == null && row.leaderEpoch() == epoch;
    }
}
