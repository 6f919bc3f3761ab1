package dev.baton.controller.commit;

import dev.baton.protocol.metadata.Delta;
import java.util.function.Consumer;

/**
 * The replicated log of deltas. It is called on the node's thread and calls back there, at most once and never before
 * the method returns.
 */
public interface MetadataLog {

    enum Outcome {
        DONE,
        /** Nothing is known. An appended delta may be committed already, later, or never. */
        IN_DOUBT
    }

    /** Done once the record is committed, and it and all before it have gone to {@link LogListener#committed}. */
    void append(Delta delta, Consumer<Outcome> then);

    /** Done once every record that any member had committed before this call has gone to the listener. */
    void confirm(Consumer<Outcome> then);
}
