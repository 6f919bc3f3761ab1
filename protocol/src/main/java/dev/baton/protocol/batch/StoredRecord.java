package dev.baton.protocol.batch;

/** A record at its offset. */
public record StoredRecord(long offset, RecordData data) {}
