package dev.baton.gateway.monitoring;

import dev.baton.protocol.metadata.Broker;
import dev.baton.protocol.metadata.Metadata;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each change in the brokers that this gateway can route to, so that its log explains its clients' pauses. */
public final class BrokerNews {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerNews.class);

    private List<Integer> live = List.of();

    public void observe(Metadata metadata) {
        List<Integer> now = metadata.brokers().values().stream()
                .filter(Broker::live)
                .map(Broker::id)
                .toList();
        if (!now.equals(live)) {
            LOG.info("The live brokers went from {} to {}, at metadata version {}", live, now, metadata.version());
            live = now;
        }
    }
}
