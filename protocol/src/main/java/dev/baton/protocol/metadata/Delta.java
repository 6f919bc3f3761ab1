package dev.baton.protocol.metadata;

import java.util.List;
import java.util.Objects;

/** The changes that turn the version before into this one: one record of the Raft log, and one step for a watcher. */
public record Delta(long version, List<Change> changes, List<Event> events) {
    public Delta {
        // A record that was written without events decodes with none.
        events = Objects.requireNonNullElse(events, List.of());
    }

    public Delta(long version, List<Change> changes) {
        this(version, changes, List.of());
    }
}
