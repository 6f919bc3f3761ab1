package dev.baton.controller.placement;

import static java.util.Objects.requireNonNull;

import dev.baton.protocol.metadata.Broker;
import dev.baton.protocol.metadata.Metadata;
import dev.baton.protocol.metadata.Topic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Places partitions one after another, each with an eye on all that were placed before it. */
public final class Placement {

    /** A broker, and what it has been given so far. */
    private static final class Load {
        private final Broker broker;
        private final Map<Integer, Integer> heirs = new HashMap<>();
        private int replicas;
        private int leaders;

        Load(Broker broker) {
            this.broker = broker;
        }

        /** How many of this broker's leaderships would go to the other if it died. */
        int bequeathedTo(Load other) {
            return heirs.getOrDefault(other.broker.id(), 0);
        }

        /** A broker that names no rack is in a rack of its own. */
        boolean sharesRackWith(Load other) {
            return broker.rack() != null && broker.rack().equals(other.broker.rack());
        }
    }

    private static final Comparator<Load> LIVE_FIRST = Comparator.comparing(load -> !load.broker.live());
    private static final Comparator<Load> LOWEST_ID = Comparator.comparingInt(load -> load.broker.id());

    private final SortedMap<Integer, Load> loads = new TreeMap<>();

    public Placement(Metadata metadata) {
        metadata.brokers().forEach((id, broker) -> loads.put(id, new Load(broker)));
        for (Topic topic : metadata.topics().values()) {
            topic.partitions().forEach(partition -> count(partition.replicas()));
        }
    }

    /** The replicas of one more partition, its preferred leader first. There must be that many brokers. */
    public List<Integer> next(int replicationFactor) {
        List<Load> free = new ArrayList<>(loads.values());
        Load leader = takeBest(free, LIVE_FIRST.thenComparingInt(load -> load.leaders));
        List<Load> chosen = new ArrayList<>(List.of(leader));
        Comparator<Load> asFollower = Comparator.<Load>comparingLong(
                        load -> chosen.stream().filter(load::sharesRackWith).count())
                .thenComparing(LIVE_FIRST)
                .thenComparingInt(load -> load.replicas)
                .thenComparingInt(leader::bequeathedTo);
        while (chosen.size() < replicationFactor) {
            chosen.add(takeBest(free, asFollower));
        }
        // Elections go by this order, so varying the second replica scatters a dead broker's leaderships.
        chosen.subList(1, chosen.size())
                .sort(LIVE_FIRST.thenComparingInt(leader::bequeathedTo).thenComparing(LOWEST_ID));
        List<Integer> replicas = chosen.stream().map(load -> load.broker.id()).toList();
        count(replicas);
        return replicas;
    }

    private static Load takeBest(List<Load> free, Comparator<Load> order) {
        Load best = Collections.min(free, order.thenComparing(LOWEST_ID));
        free.remove(best);
        return best;
    }

    private void count(List<Integer> replicas) {
        replicas.forEach(id -> requireNonNull(loads.get(id)).replicas++);
        Load leader = requireNonNull(loads.get(replicas.get(0)));
        leader.leaders++;
        if (replicas.size() > 1) {
            leader.heirs.merge(replicas.get(1), 1, Integer::sum);
        }
    }
}
