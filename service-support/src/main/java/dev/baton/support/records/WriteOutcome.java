package dev.baton.support.records;

import dev.baton.protocol.error.Problem;

/** What became of a record, or of a run of records that share a partition. */
public sealed interface WriteOutcome {
    int partition();

    record Written(int partition, long offset, int copies) implements WriteOutcome {}

    /** No log holds it, and none ever will. */
    record NotWritten(int partition, Problem cause) implements WriteOutcome {}

    /** It may be in a log but was not confirmed: a later leader may or may not keep it. */
    record Unknown(int partition, Problem cause) implements WriteOutcome {}
}
