package dev.baton.gateway.groups;

import static java.util.Objects.requireNonNull;

import dev.baton.gateway.read.WideReads;
import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.error.Problem;
import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.Call;
import dev.baton.protocol.message.GroupCall.Assigned;
import dev.baton.protocol.message.GroupCall.News;
import dev.baton.protocol.message.GroupCall.NoteDelivery;
import dev.baton.protocol.message.GroupCall.Offset;
import dev.baton.protocol.message.GroupCall.PollGroup;
import dev.baton.protocol.message.GroupCall.Polled;
import dev.baton.protocol.message.GroupCall.Progress;
import dev.baton.protocol.message.Place;
import dev.baton.protocol.metadata.Id;
import dev.baton.protocol.metadata.Metadata;
import dev.baton.protocol.metadata.PartitionId;
import dev.baton.protocol.metadata.Topic;
import dev.baton.protocol.runtime.ByteBudget;
import dev.baton.protocol.runtime.Cancellable;
import dev.baton.protocol.runtime.Deadline;
import dev.baton.protocol.runtime.Gather;
import dev.baton.support.cluster.ClusterView;
import dev.baton.support.records.Page;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** One poll, from its commit to its reply. It asks the coordinator what to read, and then the partitions' leaders. */
final class Poll implements Cancellable {
    private static final int BYTES_PER_PARTITION = 256;

    /** A count of attempts is not worth keeping the records waiting through a failover. */
    private static final long NOTE_MILLIS = 1_000;

    private final ClusterView cluster;
    private final GroupRouter coordinators;
    private final WideReads reads;
    private final PollRequest request;
    private final ByteBudget.Reservation memory;
    private final Consumer<Result<PollReply>> then;
    private final Deadline deadline;
    private final Map<PartitionId, Problem> problems = new HashMap<>();
    private final Map<Id, String> topicNames = new HashMap<>();
    private Deadline endOfWait;
    private Steps steps = new Steps();
    private List<PartitionName> lost = List.of();
    private boolean woken;

    Poll(
            ClusterView cluster,
            GroupRouter coordinators,
            WideReads reads,
            PollRequest request,
            ByteBudget.Reservation memory,
            Consumer<Result<PollReply>> then) {
        this.cluster = cluster;
        this.coordinators = coordinators;
        this.reads = reads;
        this.request = request;
        this.memory = memory;
        this.then = then;
        endOfWait = cluster.deadlineAfter(request.waitMillis());
        deadline = cluster.deadlineAfter(request.waitMillis() + request.timeoutMillis());
    }

    void start() {
        String commit = request.commit();
        if (commit == null) {
            findTopics(() -> ask(Progress.NONE, List.of(), this::resolve));
            return;
        }
        Result.of(() -> Receipt.decode(commit, request.group()))
                .match(
                        receipt -> findTopics(() -> ask(receipt.progress(), List.of(), polled -> {
                            lost = receipt.names(polled.lost());
                            resolve(polled);
                        })),
                        this::fail);
    }

    @Override
    public void cancel() {
        steps.cancel();
    }

    private void findTopics(Runnable next) {
        Gather.<String, Result<Topic>>all(
                request.subscription().topics(),
                (name, done) -> cluster.topic(name, deadline, done),
                steps.unlessCancelled(found -> Result.of(
                                () -> found.stream().map(Result::orThrow).toList())
                        .match(topics -> coordinators.open(deadline, step(metadata -> next.run())), this::fail)));
    }

    private void ask(Progress progress, List<Offset> starts, Consumer<Polled> next) {
        long version = cluster.metadata().version();
        steps.add(coordinators.<Polled>ask(
                request.group(),
                seat -> new PollGroup(
                        seat, request.group(), request.subscription(), version, request.from(), progress, starts),
                deadline,
                step(next)));
    }

    /** Goes on once this gateway knows every assigned partition. One that it no longer knows was deleted. */
    private void resolve(Polled polled) {
        Metadata metadata = cluster.metadata();
        if (!memory.growTo((long) BYTES_PER_PARTITION * polled.assigned().size())) {
            fail(ErrorCode.OVERLOADED.because("There is no memory free for this reply. Try again shortly."));
        } else if (polled.assigned().stream().allMatch(each -> metadata.partition(each.partition()) != null)) {
            for (Assigned each : polled.assigned()) {
                Id id = each.partition().topic();
                topicNames.put(id, requireNonNull(metadata.topics().get(id)).name());
            }
            findStarts(polled);
        } else if (metadata.version() < polled.metadataVersion()) {
            cluster.watcher().await(polled.metadataVersion(), deadline, step(later -> resolve(polled)));
        } else {
            ask(Progress.NONE, List.of(), this::resolve);
        }
    }

    private void findStarts(Polled polled) {
        List<Assigned> unplaced = polled.assigned().stream()
                .filter(each -> !(each.position() instanceof Place.At) && !problems.containsKey(each.partition()))
                .toList();
        if (unplaced.isEmpty()) {
            read(polled);
            return;
        }
        Deadline patience = cluster.deadlineAfter(PollRead.patienceMillis(cluster.metadata(), unplaced, deadline));
        List<Offset> starts = new ArrayList<>();
        Gather.<Assigned, Boolean>all(
                unplaced,
                (each, done) -> steps.add(reads.locate(List.of(each.partition()), each.position(), patience, found -> {
                    found.get(0)
                            .match(
                                    offset -> starts.add(new Offset(each.partition(), offset)),
                                    problem -> problems.put(each.partition(), problem));
                    done.accept(true);
                })),
                all -> {
                    if (starts.isEmpty()) {
                        read(polled);
                    } else {
                        ask(Progress.NONE, starts, this::resolve);
                    }
                });
    }

    private void read(Polled polled) {
        steps.add(new ChangeWatch(cluster, coordinators, request, polled, deadline, news -> changed(polled, news))
                .start());
        steps.add(new PollRead(cluster, reads, request, memory, endOfWait, deadline)
                .start(polled.assigned(), step(parts -> deliver(polled, parts))));
    }

    /** Only the first change interrupts the poll, so that a restless group cannot keep it from its records. */
    private void changed(Polled polled, News news) {
        if (woken) {
            return;
        }
        woken = true;
        endOfWait = cluster.deadlineAfter(0);
        restartSteps();
        if (news == News.MEMBER_GONE) {
            deliver(new Polled(polled.stamp(), polled.metadataVersion(), List.of(), List.of()), Map.of());
        } else {
            ask(Progress.NONE, List.of(), this::resolve);
        }
    }

    private void deliver(Polled polled, Map<PartitionId, Result<Page>> parts) {
        restartSteps();
        SortedMap<PartitionName, Problem> errors = new TreeMap<>();
        List<PollReply.Delivery> deliveries = new ArrayList<>();
        List<Receipt.Line> lines = new ArrayList<>();
        for (Assigned each : polled.assigned()) {
            PartitionId partition = each.partition();
            PartitionName name = name(partition);
            Result<Page> part = parts.get(partition);
            if (part instanceof Result.Ok<Page> ok && !ok.value().isEmpty()) {
                deliveries.add(new PollReply.Delivery(name, ok.value(), each));
                lines.add(new Receipt.Line(
                        name.topic(), new Offset(partition, ok.value().nextOffset())));
            } else if (part instanceof Result.Failed<Page> failed) {
                errors.put(name, withCure(name, failed.problem()));
            } else if (part == null && problems.containsKey(partition)) {
                errors.put(name, problems.get(partition));
            }
        }
        var receipt = new Receipt(polled.stamp(), Receipt.fitting(lines));
        var reply = new PollReply(
                polled.assigned().stream()
                        .map(each -> name(each.partition()))
                        .sorted()
                        .toList(),
                deliveries.subList(0, receipt.lines().size()),
                receipt.encode(request.group()),
                lost,
                errors);
        if (lines.isEmpty()) {
            then.accept(Result.ok(reply));
            return;
        }
        steps.add(coordinators.<Call.Done>ask(
                request.group(),
                seat -> new NoteDelivery(
                        seat,
                        request.group(),
                        polled.stamp(),
                        receipt.progress().offsets()),
                cluster.deadlineAfter(NOTE_MILLIS),
                noted -> then.accept(Result.ok(reply))));
    }

    /** A plain read's advice to read from another offset is no use to a member. */
    private Problem withCure(PartitionName name, Problem problem) {
        String cause = problem.code() == ErrorCode.OFFSET_EXPIRED
                ? "Retention or a trim has removed records of " + name + " that this group has not committed."
                : "This group's offset is past the end of " + name + ".";
        return problem.code() == ErrorCode.OFFSET_EXPIRED || problem.code() == ErrorCode.OFFSET_OUT_OF_RANGE
                ? new Problem(
                        problem.code(),
                        cause + " Choose where to go on with: POST /v1/groups/" + request.group() + "/reset",
                        problem.facts())
                : problem;
    }

    private PartitionName name(PartitionId partition) {
        return new PartitionName(requireNonNull(topicNames.get(partition.topic())), partition.index());
    }

    private void restartSteps() {
        steps.cancel();
        steps = new Steps();
    }

    private <T> Consumer<Result<T>> step(Consumer<T> next) {
        return steps.unlessCancelled(result -> result.match(next, this::fail));
    }

    private void fail(Problem problem) {
        steps.cancel();
        then.accept(problem.result());
    }
}
