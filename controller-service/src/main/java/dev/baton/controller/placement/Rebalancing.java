package dev.baton.controller.placement;

import static java.util.Objects.requireNonNull;

import dev.baton.protocol.metadata.Broker;
import dev.baton.protocol.metadata.Metadata;
import dev.baton.protocol.metadata.PartitionId;
import dev.baton.protocol.metadata.Topic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans a rebalance. Each partition gets the widest spread over racks; within that the replicas are as even as can be, by
 * the fewest copies; and on those replicas the preferred leaders are as even as can be, by the fewest changes.
 */
public final class Rebalancing {
    private final Metadata metadata;

    /** The brokers that may hold replicas. Below, each goes by its position here. */
    private final List<Broker> brokers;

    private final List<Integer> ids;

    private Rebalancing(Metadata metadata) {
        this.metadata = metadata;
        brokers = Placement.usable(metadata);
        ids = brokers.stream().map(Broker::id).toList();
    }

    /** The partitions whose replicas should change, given the moves under way. None may need more brokers than are usable. */
    public static SortedMap<PartitionId, List<Integer>> plan(Metadata metadata) {
        var rebalancing = new Rebalancing(metadata);
        SortedMap<PartitionId, List<Integer>> plan = rebalancing.planFor(topic -> !topic.isInternal());
        plan.putAll(rebalancing.planFor(Topic::isInternal));
        return plan;
    }

    private SortedMap<PartitionId, List<Integer>> planFor(Predicate<Topic> included) {
        // Taking the topics in turns keeps a new broker from getting all of one and none of the others.
        List<PartitionId> partitions = metadata.partitionsWhere(any -> true).stream()
                .filter(id -> included.test(topicOf(id)))
                .sorted(Comparator.comparingDouble(
                        id -> (id.index() + 0.5) / topicOf(id).partitions().size()))
                .toList();
        List<List<Integer>> before = partitions.stream()
                .map(id -> topicOf(id).partitions().get(id.index()).target())
                .toList();
        List<List<Integer>> origins = before.stream().map(this::positionsOf).toList();
        List<List<Integer>> spread = IntStream.range(0, before.size())
                .mapToObj(item -> spread(origins.get(item), before.get(item).size()))
                .toList();
        List<List<Integer>> replicas = new Balancer(
                        ids.size(), origins, spread, (item, held, from, to) -> keepsSpread(held, from, to))
                .balance();
        List<List<Integer>> leaders = leaders(before, replicas);
        SortedMap<PartitionId, List<Integer>> plan = new TreeMap<>();
        for (int item = 0; item < partitions.size(); item++) {
            List<Integer> after = inOrder(
                    before.get(item), replicas.get(item), leaders.get(item).get(0));
            if (!after.equals(before.get(item))) {
                plan.put(partitions.get(item), after);
            }
        }
        return plan;
    }

    private List<List<Integer>> leaders(List<List<Integer>> before, List<List<Integer>> replicas) {
        List<List<Integer>> origins =
                before.stream().map(old -> positionsOf(old.subList(0, 1))).toList();
        List<List<Integer>> start = IntStream.range(0, before.size())
                .mapToObj(item ->
                        !origins.get(item).isEmpty() && replicas.get(item).containsAll(origins.get(item))
                                ? origins.get(item)
                                : replicas.get(item).subList(0, 1))
                .toList();
        return new Balancer(
                        ids.size(),
                        origins,
                        start,
                        (item, held, from, to) -> replicas.get(item).contains(to))
                .balance();
    }

    /** The widest spread that keeps the most of the present replicas. */
    private List<Integer> spread(List<Integer> present, int size) {
        List<Integer> chosen = new ArrayList<>();
        Comparator<Integer> best = Comparator.<Integer>comparingInt(broker -> inRackOf(broker, chosen))
                .thenComparing(broker -> !present.contains(broker));
        while (chosen.size() < size) {
            chosen.add(IntStream.range(0, ids.size())
                    .boxed()
                    .filter(broker -> !chosen.contains(broker))
                    .min(best)
                    .orElseThrow());
        }
        return chosen;
    }

    private boolean keepsSpread(List<Integer> held, int from, int to) {
        return sameRack(from, to) || inRackOf(to, held) < inRackOf(from, held);
    }

    private int inRackOf(int broker, List<Integer> held) {
        int count = 0;
        for (int other : held) {
            count += sameRack(broker, other) ? 1 : 0;
        }
        return count;
    }

    private boolean sameRack(int one, int other) {
        return one == other || Placement.shareRack(brokers.get(one), brokers.get(other));
    }

    /** The leader, then those that stay in their old order, then the newcomers. */
    private List<Integer> inOrder(List<Integer> before, List<Integer> positions, int leader) {
        List<Integer> after = positions.stream().map(ids::get).toList();
        return Stream.of(List.of(ids.get(leader)), before, after)
                .flatMap(List::stream)
                .filter(after::contains)
                .distinct()
                .toList();
    }

    private List<Integer> positionsOf(List<Integer> brokerIds) {
        return brokerIds.stream().filter(ids::contains).map(ids::indexOf).toList();
    }

    private Topic topicOf(PartitionId id) {
        return requireNonNull(metadata.topics().get(id.topic()));
    }
}
