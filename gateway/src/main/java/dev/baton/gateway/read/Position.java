package dev.baton.gateway.read;

import dev.baton.protocol.metadata.PartitionId;

/** The next offset to read in a partition. */
public record Position(PartitionId partition, long offset) {}
