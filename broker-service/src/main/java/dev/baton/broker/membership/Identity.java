package dev.baton.broker.membership;

import org.jspecify.annotations.Nullable;

/** How a broker presents itself to the cluster. */
public record Identity(int brokerId, @Nullable String rack, String url, String version) {}
