package dev.baton.protocol.metadata;

import java.util.List;

/** The changes that turn the version before into this one: one record of the Raft log, and one step for a watcher. */
public record Delta(long version, List<Change> changes) {}
