package dev.baton.protocol.message;

import java.util.Locale;

/** A route under {@code /internal/v1/}. Each has a connection of its own, so bulk bytes never delay a heartbeat. */
public enum Lane {
    PRODUCE,
    FETCH,
    SYNC,
    CONTROL;

    public String path() {
        return "/internal/v1/" + name().toLowerCase(Locale.ROOT);
    }
}
