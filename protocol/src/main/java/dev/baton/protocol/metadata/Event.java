package dev.baton.protocol.metadata;

import org.jspecify.annotations.Nullable;

/**
 * Something that an operator may want to know of. No decision depends on it.
 *
 * @param time epoch milliseconds, by the clock of the node that saw it
 * @param detail what came of the cause
 */
public record Event(
        long time,
        Type type,
        String cause,
        String detail,
        @Nullable Integer broker,
        @Nullable String topic,
        @Nullable Integer partition) {
    /** The lower-case name is what clients see. */
    public enum Type {
        BROKER_REGISTERED,
        BROKER_FENCED,
        BROKER_READMITTED,
        BROKER_DRAINING,
        BROKER_UNDRAINED,
        BROKER_REMOVED,
        LEADER_ELECTED,
        ELECTION_FORCED,
        RECORDS_CUT_OFF,
        REPLICAS_CHANGED,
        PARTITION_OFFLINE,
        ISR_CHANGED,
        PARTITION_TRIMMED,
        DAMAGE_FOUND,
        DAMAGE_REPAIRED,
        DAMAGE_UNREPAIRED,
        REPLICAS_REFILLED
    }
}
