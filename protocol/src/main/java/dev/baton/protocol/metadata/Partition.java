package dev.baton.protocol.metadata;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row of the assignment table.
 *
 * @param replicas broker ids, the preferred leader first
 * @param leader null while the partition is offline
 * @param leaderEpoch starts at 0 and rises whenever the leader changes, to none included
 * @param isr the in-sync replicas, in the order of {@code replicas}; empty while the partition is offline
 * @param eligible replicas outside the ISR that hold every acknowledged record all the same, because the ISR has been
 *     below its minimum ever since they left it
 * @param doubts the log ends of replicas that cut off a tail which may have been acknowledged
 * @param failed replicas whose storage failed; they stay out until their broker registers again
 * @param version rises with every change to this row; a leader's proposals are compared with it
 * @param trimmedBefore a committed offset below which no leader serves records
 */
public record Partition(
        List<Integer> replicas,
        @Nullable Integer leader,
        int leaderEpoch,
        List<Integer> isr,
        List<Integer> eligible,
        Map<Integer, LogEnd> doubts,
        List<Integer> failed,
        int version,
        long trimmedBefore) {
    /** A row that was never trimmed. */
    public Partition(
            List<Integer> replicas,
            @Nullable Integer leader,
            int leaderEpoch,
            List<Integer> isr,
            List<Integer> eligible,
            Map<Integer, LogEnd> doubts,
            List<Integer> failed,
            int version) {
        this(replicas, leader, leaderEpoch, isr, eligible, doubts, failed, version, 0);
    }

    public boolean isLedBy(int brokerId) {
        return leader != null && leader == brokerId;
    }

    public boolean underReplicated() {
        return isr.size() < replicas.size();
    }
}
