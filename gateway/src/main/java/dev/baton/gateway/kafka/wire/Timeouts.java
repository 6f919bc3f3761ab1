package dev.baton.gateway.kafka.wire;

/** How long the gateway keeps trying for a request. */
public final class Timeouts {
    private static final long MIN_MILLIS = 1_000;
    private static final long MAX_MILLIS = 60_000;
    private static final long DEFAULT_MILLIS = 25_000;

    private Timeouts() {}

    /** A little less than the client allows, so that it hears the cause before it gives up. */
    public static long within(int clientMillis) {
        return clientMillis <= 0 ? DEFAULT_MILLIS : Math.max(MIN_MILLIS, Math.min(MAX_MILLIS, clientMillis * 9L / 10));
    }

    /** For a request that names no timeout. Clients wait 30 s. */
    public static long standard() {
        return DEFAULT_MILLIS;
    }
}
