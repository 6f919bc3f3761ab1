package dev.baton.support.health;

import dev.baton.protocol.error.Problem;
import dev.baton.support.cluster.MetadataWatcher;
import dev.baton.support.node.NodeThread;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Says whether a node's metadata is current. Stale metadata is {@code DEGRADED}, which still answers 200: partitions
 * keep serving without a controller, so a load balancer must keep sending.
 */
public final class MetadataHealth implements HealthIndicator {
    public static final String DEGRADED = "DEGRADED";

    private final NodeThread thread;
    private final MetadataWatcher watcher;

    public MetadataHealth(NodeThread thread, MetadataWatcher watcher) {
        this.thread = thread;
        this.watcher = watcher;
    }

    @Override
    public Health health() {
        return thread.call(() -> {
            Problem trouble = watcher.trouble();
            Health.Builder health =
                    trouble == null ? Health.up() : Health.status(DEGRADED).withDetail("cause", trouble.detail());
            return health.withDetail("version", watcher.current().version()).build();
        });
    }
}
