package dev.baton.cli.input;

import org.jspecify.annotations.Nullable;

/**
 * What becomes one record.
 *
 * @param line where it starts, counted from 1
 * @param json whether the value is JSON, or else plain text
 */
public record Row(long line, @Nullable String key, String value, boolean json) {}
