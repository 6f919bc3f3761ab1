package dev.baton.broker.membership;

import dev.baton.protocol.metadata.Metadata;
import dev.baton.protocol.metadata.Move;
import dev.baton.protocol.metadata.Partition;
import dev.baton.protocol.metadata.PartitionId;
import dev.baton.protocol.metadata.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when a started broker has caught up, so that a rolling restart may take down the next one. From then on it
 * stays ready: trouble elsewhere in the cluster is no reason to take this broker out of service.
 */
public final class Readiness {
    private static final Logger LOG = LoggerFactory.getLogger(Readiness.class);

    private final int brokerId;
    private boolean ready;

    public Readiness(int brokerId) {
        this.brokerId = brokerId;
    }

    /**
     * What the broker still waits for, in words; nothing once it is ready.
     *
     * @param failed its replicas that are out of service, which the metadata may not know yet
     */
    public List<String> awaited(Membership.State state, Metadata metadata, Set<PartitionId> failed) {
        if (ready) {
            return List.of();
        }
        // Until this run is live, the ISRs that name its id speak of its former self.
        if (state != Membership.State.LIVE) {
            return List.of("to be live (it is " + state.name().toLowerCase(Locale.ROOT) + ")");
        }
        List<String> awaited = new ArrayList<>();
        for (Topic topic : metadata.topics().values()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                if (canStillJoin(topic.partitions().get(index)) && !failed.contains(topic.partitionId(index))) {
                    awaited.add("to join the ISR of " + topic.label(index));
                }
            }
        }
        ready = awaited.isEmpty();
        if (ready) {
            LOG.info("Broker {} is ready", brokerId);
        }
        return awaited;
    }

    /** An offline partition may be waiting for a broker that is started only once this one is ready. A copy that a move is making may be throttled for hours. */
    private boolean canStillJoin(Partition partition) {
        Move move = partition.move();
        return (move == null ? partition.replicas() : move.from()).contains(brokerId)
                && !partition.isr().contains(brokerId)
                && partition.leader() != null
                && !partition.failed().contains(brokerId);
    }
}
