package dev.baton.broker;

import dev.baton.broker.log.LogStore;
import dev.baton.broker.membership.Membership;
import dev.baton.broker.membership.Readiness;
import dev.baton.broker.repair.Repairs;
import dev.baton.broker.replication.Replicas;
import dev.baton.support.health.MetadataHealth;
import dev.baton.support.node.NodeThread;
import java.util.List;
import java.util.Locale;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The broker's parts of {@code /actuator/health}. */
@Configuration(proxyBeanMethods = false)
class BrokerHealth {
    private static final int ITEMS_SHOWN = 20;

    @Bean
    HealthIndicator metadataHealthIndicator(NodeThread thread, BrokerNode node) {
        return new MetadataHealth(thread, node.cluster().watcher());
    }

    @Bean
    HealthIndicator registrationHealthIndicator(NodeThread thread, BrokerNode node) {
        return () -> {
            Membership.State state = thread.call(node.membership()::state);
            return (state == Membership.State.LIVE ? Health.up() : Health.outOfService())
                    .withDetail("state", state.name().toLowerCase(Locale.ROOT))
                    .build();
        };
    }

    @Bean
    HealthIndicator catchUpHealthIndicator(NodeThread thread, BrokerNode node, BrokerSettings settings) {
        var readiness = new Readiness(settings.nodeId());
        return () -> {
            List<String> awaited = thread.call(() -> readiness.awaited(
                    node.membership().state(),
                    node.cluster().metadata(),
                    node.replicas().failures().keySet()));
            return awaited.isEmpty()
                    ? Health.up().build()
                    : Health.outOfService()
                            .withDetail(
                                    "waits", awaited.stream().limit(ITEMS_SHOWN).toList())
                            .withDetail("waits_count", awaited.size())
                            .build();
        };
    }

    @Bean
    HealthIndicator replicasHealthIndicator(NodeThread thread, BrokerNode node, LogStore store) {
        return () -> thread.call(() -> {
            Replicas replicas = node.replicas();
            boolean sound = replicas.failures().isEmpty() && !store.full();
            return (sound ? Health.up() : Health.status(MetadataHealth.DEGRADED))
                    .withDetail("leading", replicas.leaderships().count())
                    .withDetail("following", replicas.followedCount())
                    .withDetail(
                            "failed",
                            replicas.failures().values().stream()
                                    .limit(ITEMS_SHOWN)
                                    .toList())
                    .withDetail("disk_free_bytes", store.freeBytes())
                    .withDetail("disk_full", store.full())
                    .build();
        });
    }

    @Bean
    HealthIndicator repairHealthIndicator(NodeThread thread, BrokerNode node) {
        return () -> {
            Repairs.Status status = thread.call(node.repairs()::status);
            boolean sound = status.damaged().isEmpty() && status.refilling().isEmpty();
            return (sound ? Health.up() : Health.status(MetadataHealth.DEGRADED))
                    .withDetail("damaged", status.damaged())
                    .withDetail("repaired", status.repaired())
                    .withDetail("repairs", status.repairs())
                    .withDetail("refilling", status.refilling())
                    .withDetail("refilled", status.refilled())
                    .withDetail("scrub_passes", status.scrubPasses())
                    .build();
        };
    }
}
