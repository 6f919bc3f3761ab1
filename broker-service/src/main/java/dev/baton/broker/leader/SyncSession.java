package dev.baton.broker.leader;

import dev.baton.broker.log.Damage;
import dev.baton.broker.log.PartitionLog;
import dev.baton.protocol.batch.BatchHeader;
import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.error.Problem;
import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.BrokerCall.Position;
import dev.baton.protocol.message.BrokerCall.Sync;
import dev.baton.protocol.message.BrokerCall.Synced;
import dev.baton.protocol.message.SyncOrder;
import dev.baton.protocol.metadata.LogEnd;
import dev.baton.protocol.metadata.PartitionId;
import dev.baton.protocol.runtime.ByteBudget;
import dev.baton.protocol.runtime.Cancellable;
import dev.baton.protocol.runtime.Coalesced;
import dev.baton.protocol.runtime.Gather;
import dev.baton.protocol.runtime.Responder;
import dev.baton.protocol.runtime.Scheduler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A leader's end of one follower's long polls: where that follower stands, and what it has yet to be told. */
final class SyncSession {
    static final Problem ENDED = ErrorCode.STALE_CALLER.because("This sync session has ended. Start a new one.");

    /** A reply stops growing here. The batch that crosses the line still goes whole. */
    private static final int REPLY_BYTES = 4 << 20;

    static final long MAX_REPLY_BYTES = 2L * REPLY_BYTES + BatchHeader.MAX_BATCH_BYTES;

    private static final Logger LOG = LoggerFactory.getLogger(SyncSession.class);
    private static final int PARTITION_BYTES = 2 << 20;
    private static final long MEMORY_RETRY_MILLIS = 5;

    /** A frozen follower never takes its reply. That one reply stays in memory, but must not starve the others. */
    private static final long MEMORY_LOAN_MILLIS = 500;

    /** Finds the lead of a partition in exactly this epoch. */
    interface Lookup {
        @Nullable
        Leadership inEpoch(PartitionId partition, int epoch);
    }

    /** A partition of the next reply. */
    private record Item(Leadership leadership, LogEnd followerEnd) {}

    private final Scheduler scheduler;
    private final ByteBudget memory;
    private final Lookup leaderships;
    private final int followerId;
    private final long incarnation;
    private final long id;
    private final Map<PartitionId, Position> positions = new HashMap<>();

    /** Partitions that the follower has work to do on, longest waiting first. Any of them ends a poll. */
    private final Set<PartitionId> due = new LinkedHashSet<>();

    /** Partitions with news that can wait for the next reply. */
    private final Set<PartitionId> mentioned = new LinkedHashSet<>();

    private final Set<PartitionId> unreadable = new HashSet<>();
    private final Coalesced replying;
    private long sequence;
    private @Nullable Responder<Synced> parked;
    private Cancellable timer = Cancellable.NOTHING;

    SyncSession(Scheduler scheduler, ByteBudget memory, Lookup leaderships, Sync first) {
        this.scheduler = scheduler;
        this.memory = memory;
        this.leaderships = leaderships;
        followerId = first.followerId();
        incarnation = first.incarnation();
        id = first.session();
        replying = new Coalesced(scheduler, () -> {
            if (!due.isEmpty()) {
                reply();
            }
        });
    }

    int followerId() {
        return followerId;
    }

    long incarnation() {
        return incarnation;
    }

    @Nullable
    Position position(PartitionId partition) {
        return positions.get(partition);
    }

    boolean isOlderThan(Sync call) {
        return incarnation < call.incarnation() || (incarnation == call.incarnation() && id < call.session());
    }

    /** The next sequence number also proves that the follower took in the last reply. */
    boolean isContinuedBy(Sync call) {
        return incarnation == call.incarnation() && id == call.session() && call.sequence() == sequence + 1;
    }

    void polled(Sync call, Responder<Synced> responder) {
        close();
        sequence = call.sequence();
        call.positions().forEach(position -> positions.put(position.partition(), position));
        parked = responder;
        timer = scheduler.after(Sync.HOLD_MILLIS, this::reply);
        replying.request();
    }

    void close() {
        timer.cancel();
        if (parked != null) {
            parked.refuse(ENDED);
            parked = null;
        }
    }

    /** The follower's position or the leader's end has changed. */
    void review(PartitionId partition) {
        Item item = item(partition);
        if (item == null) {
            return;
        }
        if (item.followerEnd().equals(item.leadership().log().end()) || unreadable.contains(partition)) {
            due.remove(partition);
            mentioned.add(partition);
        } else {
            due.add(partition);
            replying.request();
        }
    }

    void mention(PartitionId partition) {
        mentioned.add(partition);
    }

    private @Nullable Item item(PartitionId partition) {
        Position position = positions.get(partition);
        Leadership leadership = position == null ? null : leaderships.inEpoch(partition, position.leaderEpoch());
        return position == null || leadership == null ? null : new Item(leadership, position.durableEnd());
    }

    private void reply() {
        Responder<Synced> responder = parked;
        if (responder == null) {
            return;
        }
        timer.cancel();
        Set<PartitionId> candidates = new LinkedHashSet<>(due);
        candidates.addAll(mentioned);
        List<PartitionId> chosen = new ArrayList<>();
        List<Item> items = new ArrayList<>();
        long bytes = 0;
        for (var rest = candidates.iterator(); rest.hasNext() && bytes < REPLY_BYTES; ) {
            PartitionId partition = rest.next();
            chosen.add(partition);
            Item item = item(partition);
            if (item != null) {
                items.add(item);
                bytes += bytesOf(item);
            }
        }
        ByteBudget.Reservation reservation = memory.open();
        if (!reservation.growTo(Math.min(bytes, MAX_REPLY_BYTES))) {
            timer = scheduler.after(MEMORY_RETRY_MILLIS, this::reply);
            return;
        }
        parked = null;
        boolean large = bytes > PARTITION_BYTES / 2;
        chosen.forEach(due::remove);
        chosen.forEach(mentioned::remove);
        Gather.<Item, Optional<SyncOrder>>all(items, this::order, orders -> {
            // What was read after a lead ended may come from a log that another leader has rewritten.
            List<SyncOrder> valid = IntStream.range(0, items.size())
                    .filter(i -> !items.get(i).leadership().ended())
                    .boxed()
                    .flatMap(i -> orders.get(i).stream())
                    .toList();
            responder.answer(Result.ok(new Synced(valid)), reservation::close);
            if (large) {
                scheduler.after(MEMORY_LOAN_MILLIS, reservation::close);
            }
        });
    }

    private static int bytesOf(Item item) {
        PartitionLog log = item.leadership().log();
        long from = item.followerEnd().offset();
        return from < log.firstStoredOffset() || item.leadership().divergence(item.followerEnd()) != null
                ? 0
                : log.bytesToRead(from, log.end().offset(), PARTITION_BYTES, Integer.MAX_VALUE);
    }

    private void order(Item item, Consumer<Optional<SyncOrder>> then) {
        PartitionLog log = item.leadership().log();
        PartitionId partition = log.id();
        long from = item.followerEnd().offset();
        LogEnd divergence = item.leadership().divergence(item.followerEnd());
        Function<byte[], SyncOrder> extend =
                batches -> new SyncOrder.Extend(partition, batches, log.highWatermark(), log.startOffset());
        if (from < log.firstStoredOffset()) {
            log.snapshot(read ->
                    then.accept(orNothing(item, read.map(bytes -> new SyncOrder.Restart(partition, bytes)))));
        } else if (divergence != null) {
            then.accept(Optional.of(new SyncOrder.Truncate(partition, divergence)));
        } else if (from == log.end().offset()) {
            then.accept(Optional.of(extend.apply(new byte[0])));
        } else {
            log.read(
                    from,
                    log.end().offset(),
                    PARTITION_BYTES,
                    Integer.MAX_VALUE,
                    read -> then.accept(skip(item, read).or(() -> orNothing(item, read.map(extend)))));
        }
    }

    private static Optional<SyncOrder> skip(Item item, Result<byte[]> read) {
        PartitionLog log = item.leadership().log();
        return Damage.in(read)
                .filter(item.leadership()::isWrittenOff)
                .map(damage -> new SyncOrder.Skip(log.id(), log.mender().snapshotAt(damage.to())));
    }

    /** A partition that cannot be read is tried again with the next reply, but does not end a poll by itself. */
    private Optional<SyncOrder> orNothing(Item item, Result<SyncOrder> order) {
        PartitionId partition = item.leadership().log().id();
        if (order instanceof Result.Failed<SyncOrder> failed) {
            mentioned.add(partition);
            if (unreadable.add(partition)) {
                LOG.warn(
                        "{}: cannot serve follower {}: {}",
                        item.leadership().topic().label(partition.index()),
                        followerId,
                        failed.problem().detail());
            }
            return Optional.empty();
        }
        unreadable.remove(partition);
        return Optional.of(order.orThrow());
    }
}
