package dev.baton.gateway.groups;

import dev.baton.gateway.admin.TopicAdmin;
import dev.baton.gateway.admin.TopicDescription;
import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.Call;
import dev.baton.protocol.message.GroupCall.DeleteGroup;
import dev.baton.protocol.message.GroupCall.DescribeGroup;
import dev.baton.protocol.message.GroupCall.GroupState;
import dev.baton.protocol.message.GroupCall.GroupStates;
import dev.baton.protocol.message.GroupCall.ListGroups;
import dev.baton.protocol.message.GroupCall.Offset;
import dev.baton.protocol.message.GroupCall.PartitionState;
import dev.baton.protocol.message.GroupCall.ResetOffsets;
import dev.baton.protocol.message.Place;
import dev.baton.protocol.metadata.Id;
import dev.baton.protocol.metadata.PartitionId;
import dev.baton.protocol.metadata.Topic;
import dev.baton.protocol.runtime.Deadline;
import dev.baton.protocol.runtime.Gather;
import dev.baton.support.cluster.ClusterView;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lists, describes, resets and deletes groups. Called on the node's thread, which also runs the callbacks. */
public final class GroupAdmin {
    /** Where a group should go on in one partition of a topic or, if none is named, in all. */
    public record Reset(String topic, @Nullable Integer partition, Place to) {}

    private final ClusterView cluster;
    private final GroupRouter coordinators;
    private final OffsetFinder finder;
    private final TopicAdmin topics;

    public GroupAdmin(ClusterView cluster, GroupRouter coordinators, OffsetFinder finder, TopicAdmin topics) {
        this.cluster = cluster;
        this.coordinators = coordinators;
        this.finder = finder;
        this.topics = topics;
    }

    public void describe(String group, long timeoutMillis, Consumer<Result<GroupDescription>> then) {
        Deadline deadline = cluster.deadlineAfter(timeoutMillis);
        withState(
                group,
                deadline,
                then,
                state -> withLag(List.of(state), deadline, all -> then.accept(Result.ok(all.get(0)))));
    }

    /** Describes every group, in the order of their names. */
    public void list(long timeoutMillis, Consumer<Result<List<GroupDescription>>> then) {
        Deadline deadline = cluster.deadlineAfter(timeoutMillis);
        coordinators.<GroupStates>askAll(
                ListGroups::new,
                deadline,
                orFail(
                        then,
                        answers -> withLag(
                                answers.stream()
                                        .flatMap(answer -> answer.groups().stream())
                                        .sorted(Comparator.comparing(GroupState::name))
                                        .toList(),
                                deadline,
                                all -> then.accept(Result.ok(all)))));
    }

    /** Gives the new offsets. If one of them cannot be found, none changes. */
    public void reset(String group, Reset reset, long timeoutMillis, Consumer<Result<List<NamedOffset>>> then) {
        Deadline deadline = cluster.deadlineAfter(timeoutMillis);
        Consumer<Result<List<Offset>>> named = result -> then.accept(result.map(offsets -> offsets.stream()
                .map(offset -> new NamedOffset(reset.topic(), offset.partition().index(), offset.offset()))
                .toList()));
        withState(
                group,
                deadline,
                named,
                state -> findOffsets(reset, deadline, orFail(named, offsets -> set(state, offsets, deadline, named))));
    }

    public void delete(String group, long timeoutMillis, Consumer<Result<Call.Done>> then) {
        Deadline deadline = cluster.deadlineAfter(timeoutMillis);
        withState(
                group,
                deadline,
                then,
                state -> coordinators.ask(
                        group,
                        seat -> new DeleteGroup(seat, group, state.stamp().groupId()),
                        deadline,
                        then));
    }

    private void findOffsets(Reset reset, Deadline deadline, Consumer<Result<List<Offset>>> then) {
        Consumer<List<PartitionId>> find = partitions -> Gather.<PartitionId, Result<Offset>>all(
                partitions,
                (partition, done) -> finder.find(reset.topic(), partition, reset.to(), deadline, done),
                found -> then.accept(
                        Result.of(() -> found.stream().map(Result::orThrow).toList())));
        cluster.latestTopic(
                reset.topic(),
                deadline,
                found -> orFail(then, find).accept(Result.of(() -> partitions(found.orThrow(), reset.partition()))));
    }

    private static List<PartitionId> partitions(Topic topic, @Nullable Integer only) {
        return only != null
                ? List.of(topic.partitionId(only))
                : IntStream.range(0, topic.partitions().size())
                        .mapToObj(topic::partitionId)
                        .toList();
    }

    private void set(GroupState state, List<Offset> offsets, Deadline deadline, Consumer<Result<List<Offset>>> then) {
        long version = cluster.metadata().version();
        coordinators.<Call.Done>ask(
                state.name(),
                seat -> new ResetOffsets(seat, state.name(), state.stamp(), version, offsets),
                deadline,
                result -> then.accept(result.map(done -> offsets)));
    }

    private <T> void withState(String group, Deadline deadline, Consumer<Result<T>> then, Consumer<GroupState> next) {
        coordinators.ask(group, seat -> new DescribeGroup(seat, group), deadline, orFail(then, next));
    }

    /** The ends are read after the offsets, so that no lag is too small. */
    private void withLag(List<GroupState> groups, Deadline deadline, Consumer<List<GroupDescription>> then) {
        List<String> names = groups.stream()
                .flatMap(group -> group.partitions().stream())
                .map(PartitionState::topic)
                .distinct()
                .toList();
        Gather.<String, Result<TopicDescription>>all(
                names, (name, done) -> topics.describe(name, deadline.leftMillis(), done), described -> {
                    Map<PartitionId, Long> ends = new HashMap<>();
                    described.forEach(result -> result.match(topic -> addEnds(topic, ends), unknown -> {}));
                    then.accept(groups.stream()
                            .map(group -> GroupDescription.of(group, ends))
                            .toList());
                });
    }

    private static void addEnds(TopicDescription topic, Map<PartitionId, Long> ends) {
        for (TopicDescription.Row row : topic.partitions()) {
            if (row.endOffset() != null) {
                ends.put(new PartitionId(new Id(topic.id()), row.partition()), row.endOffset());
            }
        }
    }

    private static <A, T> Consumer<Result<A>> orFail(Consumer<Result<T>> then, Consumer<A> next) {
        return result -> result.match(next, problem -> then.accept(problem.result()));
    }
}
