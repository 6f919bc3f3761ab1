package dev.baton.gateway.groups;

import dev.baton.gateway.read.Position;
import dev.baton.gateway.read.WidePage;
import dev.baton.gateway.read.WideReads;
import dev.baton.gateway.read.WideRequest;
import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.GroupCall.Assigned;
import dev.baton.protocol.message.Place;
import dev.baton.protocol.metadata.Metadata;
import dev.baton.protocol.metadata.PartitionId;
import dev.baton.protocol.runtime.ByteBudget;
import dev.baton.protocol.runtime.Cancellable;
import dev.baton.protocol.runtime.Deadline;
import dev.baton.support.cluster.ClusterView;
import dev.baton.support.records.Page;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Reads a member's partitions in the coordinator's order: one record if any is on its third attempt, else a page. */
final class PollRead {
    private static final int ALONE_FROM_ATTEMPT = 3;

    /** Outlasts a failover, after which a partition is listed as an error. */
    private static final long PATIENCE_MILLIS = 5_000;

    private static final long OFFLINE_PATIENCE_MILLIS = 1_000;

    private final ClusterView cluster;
    private final WideReads reads;
    private final PollRequest request;
    private final ByteBudget.Reservation memory;
    private final Deadline endOfWait;
    private final Deadline deadline;
    private final Steps steps = new Steps();
    private final Map<PartitionId, Result<Page>> parts = new HashMap<>();

    PollRead(
            ClusterView cluster,
            WideReads reads,
            PollRequest request,
            ByteBudget.Reservation memory,
            Deadline endOfWait,
            Deadline deadline) {
        this.cluster = cluster;
        this.reads = reads;
        this.request = request;
        this.memory = memory;
        this.endOfWait = endOfWait;
        this.deadline = deadline;
    }

    /** How long to wait for these partitions' leaders. One that is known to be offline must not hold up the rest. */
    static long patienceMillis(Metadata metadata, List<Assigned> partitions, Deadline deadline) {
        boolean anyOffline = partitions.stream()
                .map(each -> metadata.partition(each.partition()))
                .anyMatch(row -> row == null || row.leader() == null);
        return Math.min(deadline.leftMillis(), anyOffline ? OFFLINE_PATIENCE_MILLIS : PATIENCE_MILLIS);
    }

    /** Leaves out the partitions that have no offset yet. */
    Cancellable start(List<Assigned> assigned, Consumer<Result<Map<PartitionId, Result<Page>>>> then) {
        List<Assigned> suspects = new ArrayList<>();
        List<Assigned> others = new ArrayList<>();
        assigned.stream()
                .filter(each -> each.position() instanceof Place.At)
                .forEach(each -> (each.attempt() >= ALONE_FROM_ATTEMPT ? suspects : others).add(each));
        Consumer<Result<WidePage>> finish = result -> then.accept(result.map(page -> parts));
        if (suspects.isEmpty()) {
            read(others, request.limit(), endOfWait.leftMillis(), finish);
        } else {
            read(suspects, 1, 0, result -> {
                if (result instanceof Result.Ok<WidePage> ok && !ok.value().hasRecords()) {
                    read(others, request.limit(), endOfWait.leftMillis(), finish);
                } else {
                    finish.accept(result);
                }
            });
        }
        return steps;
    }

    private void read(List<Assigned> partitions, int limit, long waitMillis, Consumer<Result<WidePage>> then) {
        List<Position> positions = partitions.stream()
                .map(each -> new Position(each.partition(), ((Place.At) each.position()).offset()))
                .toList();
        long patienceMillis =
                Math.min(request.timeoutMillis(), patienceMillis(cluster.metadata(), partitions, deadline));
        var terms = new WideRequest(
                0,
                limit,
                request.maxBytes(),
                request.maxBytes(),
                waitMillis,
                patienceMillis,
                WideRequest.Mode.TOLERANT);
        steps.add(reads.read(positions, terms, memory, result -> {
            if (result instanceof Result.Ok<WidePage> ok) {
                ok.value().parts().forEach(part -> parts.put(part.partition(), part.page()));
            }
            then.accept(result);
        }));
    }
}
