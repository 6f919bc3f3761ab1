package dev.baton.support.records;

import dev.baton.protocol.batch.CorruptBatchException;
import dev.baton.protocol.batch.RecordBatch;
import dev.baton.protocol.batch.StoredRecord;
import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.error.Problem;
import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.BrokerCall.Fetch;
import dev.baton.protocol.message.BrokerCall.Fetched;
import dev.baton.protocol.message.BrokerCall.Locate;
import dev.baton.protocol.message.Place;
import dev.baton.protocol.metadata.PartitionId;
import dev.baton.protocol.runtime.ByteBudget;
import dev.baton.protocol.runtime.Cancellable;
import dev.baton.protocol.runtime.Deadline;
import dev.baton.support.cluster.ClusterView;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * One read, from its place to its page. It waits with little memory set aside, so that thousands can; a leader that
 * finds more than that says how much, and the read reserves it and asks again.
 */
final class PartitionRead implements Cancellable {
    private static final int WAITING_ROOM_BYTES = 4 << 10;
    private static final int MAX_SPARE_BYTES = 1 << 20;
    private static final int REQUEST_BYTES = 4 << 10;
    static final int WAITING_BYTES = REQUEST_BYTES + WAITING_ROOM_BYTES;
    private static final long MEMORY_RETRY_MILLIS = 20;

    private final ClusterView cluster;
    private final Leaders leaders;
    private final KnownCommits commits;
    private final ReadRequest request;
    private final ByteBudget.Reservation memory;
    private final Consumer<Result<Page>> then;
    private final Consumer<PartitionRead> whenOver;
    private final Deadline deadline;
    private Deadline endOfWait;
    private OptionalLong fetchedOffset = OptionalLong.empty();
    private Cancellable step = Cancellable.NOTHING;
    private boolean over;

    PartitionRead(
            ClusterView cluster,
            Leaders leaders,
            KnownCommits commits,
            ReadRequest request,
            ByteBudget.Reservation memory,
            Consumer<Result<Page>> then,
            Consumer<PartitionRead> whenOver) {
        this.cluster = cluster;
        this.leaders = leaders;
        this.commits = commits;
        this.request = request;
        this.memory = memory;
        this.then = then;
        this.whenOver = whenOver;
        endOfWait = cluster.deadlineAfter(request.waitMillis());
        deadline = cluster.deadlineAfter(request.waitMillis() + request.timeoutMillis());
    }

    void start() {
        cluster.topic(request.topic(), deadline, found -> {
            if (!over) {
                Result.of(() -> found.orThrow().partitionId(request.partition()))
                        .match(this::locate, this::fail);
            }
        });
    }

    @Override
    public void cancel() {
        end();
        step.cancel();
    }

    /** A read that has its offset answers now, as its leader may be away. Any other goes on, but will not wait. */
    void endWait() {
        endOfWait = cluster.deadlineAfter(0);
        fetchedOffset.ifPresent(offset -> {
            step.cancel();
            answer(Result.ok(new Page(List.of(), offset, offset, null)));
        });
    }

    /** The place becomes an offset once, so that a read from the end skips nothing when its leader changes. */
    private void locate(PartitionId partition) {
        if (request.from() instanceof Place.At at) {
            fetch(partition, at.offset(), WAITING_ROOM_BYTES);
            return;
        }
        step = leaders.ask(
                partition,
                epoch -> new Locate(partition, epoch, commits.of(partition), request.from()),
                deadline,
                result -> result.match(located -> fetch(partition, located.offset(), WAITING_ROOM_BYTES), this::fail));
    }

    private void fetch(PartitionId partition, long offset, int roomBytes) {
        fetchedOffset = OptionalLong.of(offset);
        if (memory.growTo(REQUEST_BYTES + (long) roomBytes)) {
            step = leaders.ask(
                    partition,
                    epoch -> new Fetch(
                            partition,
                            epoch,
                            commits.of(partition),
                            offset,
                            request.limit(),
                            request.maxBytes(),
                            roomBytes,
                            endOfWait.leftMillis()),
                    deadline,
                    result -> result.match(
                            fetched -> take(partition, offset, fetched), problem -> refused(partition, problem)));
        } else if (deadline.passed()) {
            fail(ErrorCode.OVERLOADED.because("There is no memory free for this reply. Try again shortly."));
        } else {
            step = cluster.scheduler().after(MEMORY_RETRY_MILLIS, () -> fetch(partition, offset, roomBytes));
        }
    }

    private void refused(PartitionId partition, Problem problem) {
        boolean overtaken = problem.code() == ErrorCode.OFFSET_EXPIRED && !(request.from() instanceof Place.At);
        if (overtaken && !deadline.passed()) {
            locate(partition);
        } else {
            fail(problem);
        }
    }

    private void take(PartitionId partition, long offset, Fetched fetched) {
        int needed = fetched.neededBytes();
        if (needed > 0) {
            // More may be written before the next fetch arrives.
            fetch(partition, offset, needed + Math.min(needed, MAX_SPARE_BYTES));
            return;
        }
        List<RecordBatch> batches;
        long nextOffset;
        try {
            batches = RecordBatch.readAll(fetched.batches());
            nextOffset = endOfPage(batches, fetched.batches().length, offset);
        } catch (CorruptBatchException damage) {
            fail(ErrorCode.RECORDS_DAMAGED.because(
                    "The records arrived damaged: " + damage.getMessage() + ". Try again."));
            return;
        }
        if (fetched.endOffset() != null) {
            commits.raise(partition, fetched.endOffset());
        } else if (!batches.isEmpty()) {
            commits.raise(partition, batches.get(batches.size() - 1).endOffset());
        }
        answer(Result.ok(new Page(batches, offset, nextOffset, fetched.endOffset())));
    }

    /** Batches come whole, so they may hold more than the limits allow. */
    private long endOfPage(List<RecordBatch> batches, int batchBytes, long offset) {
        if (batches.isEmpty()) {
            return offset;
        }
        long end = Math.min(batches.get(batches.size() - 1).endOffset(), offset + request.limit());
        if (batchBytes > request.maxBytes()) {
            long bytes = 0;
            for (var records = new Page(batches, offset, end, null).records(); records.hasNext(); ) {
                StoredRecord record = records.next();
                bytes += record.data().sizeBytes();
                if (bytes > request.maxBytes()) {
                    return Math.max(record.offset(), offset + 1);
                }
            }
        }
        return end;
    }

    private void fail(Problem problem) {
        answer(problem.result());
    }

    private void answer(Result<Page> result) {
        if (!over) {
            end();
            then.accept(result);
        }
    }

    private void end() {
        over = true;
        whenOver.accept(this);
    }
}
