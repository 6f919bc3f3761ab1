package dev.baton.gateway.read;

/**
 * The terms of a read of many partitions.
 *
 * @param firstTurn the index, taken modulo their number, of the position that is served first. No partition starves
 *     if each read gets the {@link WidePage#nextTurn} of the one before, or a random number.
 * @param limit for all partitions together, as is {@code maxBytes}. There is one record at least, if any has one.
 * @param waitMillis how long to wait for a first record
 * @param timeoutMillis how long beyond that to wait for a leader, and for the records that it has announced
 */
public record WideRequest(
        int firstTurn, int limit, int maxBytes, int maxPartitionBytes, long waitMillis, long timeoutMillis, Mode mode) {
    /** What ends a wait, and how current the read must be. */
    public enum Mode {
        /** A partition's lasting problem, such as an expired offset, ends the wait. */
        STRICT,
        /** The wait goes on for the other partitions. */
        TOLERANT,
        /** Like {@link #STRICT}, for a stream's later pages: it trusts the ends that this gateway last heard of. */
        FOLLOWING
    }
}
