package dev.baton.controller.placement;

import static java.util.Objects.requireNonNull;

import dev.baton.protocol.metadata.Broker;
import dev.baton.protocol.metadata.Metadata;
import dev.baton.protocol.metadata.Partition;
import dev.baton.protocol.metadata.PartitionId;
import dev.baton.protocol.metadata.Topic;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans a rebalance. Each partition gets the widest spread over racks; within that the replicas are as even as can be, by
 * the fewest copies; and on those replicas the preferred leaders are as even as can be, by the fewest changes.
 */
public final class Rebalancing {
    private record Stage(Balancer balancer, Consumer<List<List<Integer>>> then) {}

    private final Metadata metadata;

    /** The brokers that may hold replicas. Below, each goes by its position here. */
    private final List<Broker> brokers;

    private final List<Integer> ids;

    /** The balancers that have steps left, each with what follows its last. */
    private final Deque<Stage> stages = new ArrayDeque<>();

    private final SortedMap<PartitionId, List<Integer>> plan = new TreeMap<>();

    /** Starts from where the moves under way will end. No partition may need more brokers than are usable. */
    public Rebalancing(Metadata metadata) {
        this.metadata = metadata;
        brokers = Placement.usable(metadata);
        ids = brokers.stream().map(Broker::id).toList();
        evenReplicas(topic -> !topic.isInternal());
        evenReplicas(Topic::isInternal);
    }

    /** Does about so many partitions' worth of work, and returns whether the plan is complete. */
    public boolean advance(int work) {
        int left = work;
        while (left > 0 && !stages.isEmpty()) {
            Stage stage = stages.element();
            int done = stage.balancer().step();
            left -= done;
            if (done == 0) {
                stages.remove();
                stage.then().accept(stage.balancer().holders());
            }
        }
        return stages.isEmpty();
    }

    /**
     * The partitions whose replicas should change, but for those that were deleted or sent elsewhere since it began. Empty
     * if the usable brokers are no longer the same.
     */
    public Optional<SortedMap<PartitionId, List<Integer>>> planFor(Metadata latest) {
        SortedMap<PartitionId, List<Integer>> standing = new TreeMap<>(plan);
        standing.keySet().removeIf(id -> {
            Partition row = latest.partition(id);
            return row == null || !row.target().equals(targetOf(id));
        });
        return Placement.usable(latest).equals(brokers) ? Optional.of(standing) : Optional.empty();
    }

    private void evenReplicas(Predicate<Topic> included) {
        // Taking the topics in turns keeps a new broker from getting all of one and none of the others.
        List<PartitionId> partitions = metadata.partitionsWhere(any -> true).stream()
                .filter(id -> included.test(topicOf(id)))
                .sorted(Comparator.comparingDouble(
                        id -> (id.index() + 0.5) / topicOf(id).partitions().size()))
                .toList();
        List<List<Integer>> before = partitions.stream().map(this::targetOf).toList();
        List<List<Integer>> origins = before.stream().map(this::positionsOf).toList();
        var balancer = new Balancer(
                ids.size(),
                origins,
                item -> spread(origins.get(item), before.get(item).size()),
                (item, held, from, to) -> keepsSpread(held, from, to));
        stages.add(new Stage(balancer, replicas -> evenLeaders(partitions, before, replicas)));
    }

    private void evenLeaders(List<PartitionId> partitions, List<List<Integer>> before, List<List<Integer>> replicas) {
        List<List<Integer>> origins =
                before.stream().map(old -> positionsOf(old.subList(0, 1))).toList();
        var balancer = new Balancer(
                ids.size(),
                origins,
                item -> !origins.get(item).isEmpty() && replicas.get(item).containsAll(origins.get(item))
                        ? origins.get(item)
                        : replicas.get(item).subList(0, 1),
                (item, held, from, to) -> replicas.get(item).contains(to));
        stages.add(new Stage(balancer, leaders -> {
            for (int item = 0; item < partitions.size(); item++) {
                List<Integer> after = inOrder(
                        before.get(item), replicas.get(item), leaders.get(item).get(0));
                if (!after.equals(before.get(item))) {
                    plan.put(partitions.get(item), after);
                }
            }
        }));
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

    private List<Integer> targetOf(PartitionId id) {
        return topicOf(id).partitions().get(id.index()).target();
    }

    private Topic topicOf(PartitionId id) {
        return requireNonNull(metadata.topics().get(id.topic()));
    }
}
