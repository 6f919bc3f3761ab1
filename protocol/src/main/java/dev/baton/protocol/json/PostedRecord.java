package dev.baton.protocol.json;

import dev.baton.protocol.batch.RecordData;
import org.jspecify.annotations.Nullable;

/** A record of a request, and the partition that its writer chose for it, if any. */
public record PostedRecord(@Nullable Integer partition, RecordData data) {}
