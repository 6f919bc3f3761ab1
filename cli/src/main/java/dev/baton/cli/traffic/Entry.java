package dev.baton.cli.traffic;

/** A numbered record at its place in a topic. */
public record Entry(int partition, long offset, long number) {}
