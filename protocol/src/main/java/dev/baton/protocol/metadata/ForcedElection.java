package dev.baton.protocol.metadata;

/**
 * An operator made a replica lead that may have lacked acknowledged records.
 *
 * @param leaderEpoch the epoch that began so
 * @param kept where that replica's log ended
 * @param committed its high watermark, below which its log was the same as every other
 */
public record ForcedElection(int leaderEpoch, LogEnd kept, long committed) {}
