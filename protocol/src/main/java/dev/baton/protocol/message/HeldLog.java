package dev.baton.protocol.message;

import dev.baton.protocol.metadata.LogEnd;
import dev.baton.protocol.metadata.PartitionId;
import java.util.List;

/**
 * A partition's folder on one broker, as a restore sees it.
 *
 * @param epochEnds where each leader epoch ends in it, oldest first
 */
public record HeldLog(PartitionId partition, State state, long startOffset, List<LogEnd> epochEnds) {
    public enum State {
        INTACT,
        /** It is shorter than it once was. */
        SHORTENED,
        UNREADABLE
    }

    public LogEnd end() {
        return epochEnds.isEmpty() ? new LogEnd(LogEnd.BEFORE_FIRST_EPOCH, 0) : epochEnds.get(epochEnds.size() - 1);
    }

    /** Whether the other log is a prefix of this one: the same epochs end at the same offsets, until the other ends. */
    public boolean contains(HeldLog other) {
        int last = other.epochEnds.size() - 1;
        if (last < 0) {
            return true;
        }
        return last < epochEnds.size()
                && epochEnds.subList(0, last).equals(other.epochEnds.subList(0, last))
                && epochEnds.get(last).epoch() == other.end().epoch()
                && epochEnds.get(last).offset() >= other.end().offset();
    }
}
