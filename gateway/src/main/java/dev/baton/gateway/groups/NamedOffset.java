package dev.baton.gateway.groups;

/** The next offset to read in a partition, as clients name it. */
public record NamedOffset(String topic, int partition, long offset) {}
