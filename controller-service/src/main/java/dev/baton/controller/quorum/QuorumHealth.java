package dev.baton.controller.quorum;

import java.util.Locale;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Down only once this member has closed. The lack of a quorum is nothing that a restart of this one would cure. */
public final class QuorumHealth implements HealthIndicator {

    private final RatisLog log;

    public QuorumHealth(RatisLog log) {
        this.log = log;
    }

    @Override
    public Health health() {
        if (log.isClosed()) {
            return Health.down().withDetail("role", "closed").build();
        }
        Health.Builder health = Health.up().withDetail("role", "joining");
        log.member().ifPresent(member -> {
            health.withDetail("role", member.getCurrentRole().name().toLowerCase(Locale.ROOT));
            health.withDetail("term", member.getCurrentTerm());
            NodeFeed.leaderOf(member).ifPresent(leader -> health.withDetail("leader", leader));
        });
        return health.withDetail("metadata_version", log.metadataVersion()).build();
    }
}
