package dev.baton.support.records;

import static java.util.Objects.requireNonNull;

import dev.baton.protocol.batch.RecordData;
import dev.baton.protocol.error.Problem;
import dev.baton.protocol.error.Result;
import dev.baton.protocol.metadata.Id;
import dev.baton.protocol.metadata.PartitionId;
import dev.baton.protocol.metadata.Topic;
import dev.baton.protocol.runtime.ByteBudget;
import dev.baton.protocol.runtime.Cancellable;
import dev.baton.protocol.runtime.Deadline;
import dev.baton.protocol.runtime.Gather;
import dev.baton.support.cluster.ClusterView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Splits a write over its partitions and joins the outcomes; hands a read to its partition. */
public final class Records implements RecordApi {
    private final ClusterView cluster;
    private final Leaders leaders;
    private final KeylessTurns turns;
    private final Partitioner partitioner;
    private final KnownCommits commits;
    private final Waits waits;

    public Records(ClusterView cluster, Leaders leaders) {
        this.cluster = cluster;
        this.leaders = leaders;
        commits = new KnownCommits(cluster::metadata);
        waits = new Waits(cluster.environment().budget());
        turns = new KeylessTurns(cluster.environment().random(), cluster.scheduler()::nowMillis);
        partitioner = new Partitioner(turns);
        cluster.watcher().onChange(turns::forgetAllBut);
        cluster.watcher().onChange(commits::forgetAllBut);
    }

    @Override
    public void write(WriteRequest request, Consumer<Result<List<WriteOutcome>>> then) {
        Deadline deadline = cluster.deadlineAfter(request.timeoutMillis());
        Consumer<Problem> refuse = problem -> then.accept(problem.result());
        cluster.topic(
                request.topic(),
                deadline,
                found -> found.match(
                        topic -> Result.of(() -> partitioner.assign(topic, request.records(), request.idempotency()))
                                .match(partitions -> write(topic, request, partitions, deadline, then), refuse),
                        refuse));
    }

    @Override
    public void topicId(String name, long timeoutMillis, Consumer<Result<Id>> then) {
        cluster.topic(name, cluster.deadlineAfter(timeoutMillis), found -> then.accept(found.map(Topic::id)));
    }

    @Override
    public Cancellable read(ReadRequest request, ByteBudget.Reservation memory, Consumer<Result<Page>> then) {
        var read = new PartitionRead(cluster, leaders, commits, request, memory, then);
        read.start(waits);
        return read;
    }

    @Override
    public void endWaits() {
        waits.endAll();
    }

    public KnownCommits commits() {
        return commits;
    }

    public Waits waits() {
        return waits;
    }

    private void write(
            Topic topic,
            WriteRequest request,
            int[] partitions,
            Deadline deadline,
            Consumer<Result<List<WriteOutcome>>> then) {
        SortedMap<Integer, List<Integer>> runs = new TreeMap<>();
        for (int i = 0; i < partitions.length; i++) {
            runs.computeIfAbsent(partitions[i], index -> new ArrayList<>()).add(i);
        }
        Gather.<Map.Entry<Integer, List<Integer>>, WriteOutcome>all(
                List.copyOf(runs.entrySet()),
                (run, done) -> append(topic.partitionId(run.getKey()), request, run.getValue(), deadline, done),
                outcomes -> then.accept(Result.ok(perRecord(partitions, outcomes))));
    }

    /** Writes the records that have these places in the request. */
    private void append(
            PartitionId partition,
            WriteRequest request,
            List<Integer> places,
            Deadline deadline,
            Consumer<WriteOutcome> then) {
        List<RecordData> run = places.stream()
                .map(place -> request.records().get(place).data())
                .toList();
        int count = run.size();
        turns.writeBegan(partition);
        Consumer<WriteOutcome> done = outcome -> {
            turns.writeEnded(partition);
            if (outcome instanceof WriteOutcome.Written written) {
                commits.raise(partition, written.offset() + count);
            }
            then.accept(outcome);
        };
        Idempotency idempotency = request.idempotency();
        if (idempotency == null) {
            leaders.append(partition, run, deadline, done);
        } else {
            long writeId = cluster.environment().random().nextLong();
            leaders.appendKeyed(partition, idempotency.encodeBatch(places, run, writeId), deadline, done);
        }
    }

    private static List<WriteOutcome> perRecord(int[] partitions, List<WriteOutcome> perRun) {
        Map<Integer, WriteOutcome> next = new HashMap<>();
        perRun.forEach(outcome -> next.put(outcome.partition(), outcome));
        List<WriteOutcome> outcomes = new ArrayList<>(partitions.length);
        for (int partition : partitions) {
            WriteOutcome outcome = requireNonNull(next.get(partition));
            outcomes.add(outcome);
            if (outcome instanceof WriteOutcome.Written written) {
                next.put(partition, written.next());
            }
        }
        return outcomes;
    }
}
