package dev.baton.gateway.operations;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An election that was held, or would be.
 *
 * @param forced whether the leader may lack acknowledged records
 * @param loss null unless it is forced
 */
public record Election(
        String topic,
        int partition,
        int leader,
        boolean dryRun,
        boolean forced,
        @Nullable Loss loss,
        List<String> warnings) {
    /**
     * What a forced election takes back, as far as the replicas that answer can tell.
     *
     * @param committedOffset up to where the new leader's log is known to be the same as every other
     * @param endOffset where the new leader's log ends; acknowledged records from here on are lost
     * @param knownEndOffset the furthest that any replica is known to reach
     * @param silentBrokers replicas that did not answer, and may reach further
     */
    public record Loss(long committedOffset, long endOffset, long knownEndOffset, List<Integer> silentBrokers) {
        String explain(String label, int leader) {
            String known = knownEndOffset > endOffset
                    ? " Another replica reaches offset " + knownEndOffset + ", so " + (knownEndOffset - endOffset)
                            + " records are known to be at stake."
                    : "";
            String unknown =
                    silentBrokers.isEmpty() ? "" : " Brokers " + silentBrokers + " do not answer, and may hold more.";
            String tail = committedOffset < endOffset
                    ? " Its own records from offset " + committedOffset
                            + " on may never have been committed. If a later"
                            + " leader acknowledged others at those offsets, they are lost too."
                    : "";
            return "The log of " + label + " on broker " + leader + " ends at offset " + endOffset
                    + ". Acknowledged records from there on are lost to readers, and their offsets are given to other records."
                    + tail + known + unknown;
        }
    }
}
