package dev.baton.gateway.admin;

import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.BrokerCall.Digest;
import dev.baton.protocol.metadata.Broker;
import dev.baton.protocol.metadata.Id;
import dev.baton.protocol.metadata.PartitionId;
import dev.baton.protocol.runtime.Deadline;
import dev.baton.protocol.runtime.Gather;
import dev.baton.support.cluster.ClusterView;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Compares a topic's replicas by what is on their disks. Called on the node's thread, which also runs the callback. */
public final class Verifier {
    /** Identical only if every replica of every partition gave the same hash as the others. */
    public record Verdict(boolean identical, List<PartitionVerdict> partitions) {}

    /** The hashes cover the offsets from start to end, which are null if no leader could name them. */
    public record PartitionVerdict(
            int partition,
            boolean identical,
            @Nullable Long startOffset,
            @Nullable Long endOffset,
            List<Copy> replicas) {}

    /** One replica's hash, or why there is none. */
    public record Copy(
            int broker, @Nullable String sha256, @Nullable String error) {}

    private final ClusterView cluster;
    private final TopicAdmin topics;

    public Verifier(ClusterView cluster, TopicAdmin topics) {
        this.cluster = cluster;
        this.topics = topics;
    }

    public void verify(String name, long timeoutMillis, Consumer<Result<Verdict>> then) {
        Deadline deadline = cluster.deadlineAfter(timeoutMillis);
        topics.describe(
                name,
                timeoutMillis,
                described -> described.match(
                        topic -> verifyNext(topic, new ArrayList<>(), deadline, then),
                        problem -> then.accept(problem.result())));
    }

    /** One partition at a time, so that hashing leaves the disks room for traffic. */
    private void verifyNext(
            TopicDescription topic, List<PartitionVerdict> done, Deadline deadline, Consumer<Result<Verdict>> then) {
        if (done.size() == topic.partitions().size()) {
            then.accept(Result.ok(new Verdict(done.stream().allMatch(PartitionVerdict::identical), done)));
            return;
        }
        TopicDescription.Row row = topic.partitions().get(done.size());
        var partition = new PartitionId(new Id(topic.id()), row.partition());
        Gather.<Integer, Copy>all(
                row.replicas(), (broker, hashed) -> hash(partition, row, broker, deadline, hashed), copies -> {
                    boolean identical = copies.stream()
                            .allMatch(copy -> copy.sha256() != null
                                    && copy.sha256().equals(copies.get(0).sha256()));
                    done.add(new PartitionVerdict(
                            row.partition(), identical, row.startOffset(), row.endOffset(), copies));
                    cluster.scheduler().execute(() -> verifyNext(topic, done, deadline, then));
                });
    }

    private void hash(
            PartitionId partition, TopicDescription.Row row, int brokerId, Deadline deadline, Consumer<Copy> then) {
        Consumer<String> fail = error -> then.accept(new Copy(brokerId, null, error));
        Broker broker = cluster.metadata().brokers().get(brokerId);
        if (row.startOffset() == null || row.endOffset() == null) {
            fail.accept("No leader could name the offsets to compare.");
        } else if (broker == null || !broker.live()) {
            fail.accept("The broker is fenced.");
        } else if (deadline.passed()) {
            fail.accept("The timeout passed first. Allow a longer one.");
        } else {
            var call = new Digest(partition, row.startOffset(), row.endOffset());
            cluster.environment()
                    .network()
                    .call(
                            broker.url(),
                            call,
                            deadline.leftMillis(),
                            result -> result.match(
                                    digested -> then.accept(new Copy(brokerId, digested.sha256(), null)),
                                    problem -> fail.accept(problem.detail())));
        }
    }
}
