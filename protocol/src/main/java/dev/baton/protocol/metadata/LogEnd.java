package dev.baton.protocol.metadata;

/** Where a log, or an epoch in it, ends: the leader epoch of the last batch, and the offset after that batch. */
public record LogEnd(int epoch, long offset) implements Comparable<LogEnd> {
    /** The epoch of a log that never held a batch. It sorts before every real one. */
    public static final int BEFORE_FIRST_EPOCH = -1;

    @Override
    public int compareTo(LogEnd other) {
        return epoch != other.epoch ? Integer.compare(epoch, other.epoch) : Long.compare(offset, other.offset);
    }
}
