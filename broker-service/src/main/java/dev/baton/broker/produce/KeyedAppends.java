package dev.baton.broker.produce;

import dev.baton.broker.keys.KeyRepairs;
import dev.baton.broker.leader.Leadership;
import dev.baton.broker.leader.Leaderships;
import dev.baton.broker.log.KeyEntry;
import dev.baton.broker.log.Keys;
import dev.baton.protocol.batch.Hash;
import dev.baton.protocol.batch.KeyStamp;
import dev.baton.protocol.batch.RecordBatch;
import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.error.Problem;
import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.BrokerCall.AppendKeyed;
import dev.baton.protocol.message.BrokerCall.KeyedAppended;
import dev.baton.protocol.runtime.Responder;
import dev.baton.protocol.runtime.Scheduler;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Serves {@code AppendKeyed} calls. A partition's keys are searched in the background, for all the calls that came
 * during the last search at once. Their batches are then appended in one turn, and share an fsync and a replication round.
 */
public final class KeyedAppends {
    private static final int MAX_KEYS_PER_SEARCH = 1_024;

    private static final class Pending {
        final RecordBatch batch;
        final KeyStamp stamp;
        final Responder<KeyedAppended> responder;

        Pending(RecordBatch batch, KeyStamp stamp, Responder<KeyedAppended> responder) {
            this.batch = batch;
            this.stamp = stamp;
            this.responder = responder;
        }
    }

    private final Scheduler scheduler;
    private final Leaderships leaderships;
    private final Appends appends;
    private final KeyRepairs repairs;

    /** Only leads with a search due or under way are here. So no keyed batch is appended behind a search's back. */
    private final Map<Leadership, Set<Pending>> waiting = new HashMap<>();

    public KeyedAppends(Scheduler scheduler, Leaderships leaderships, Appends appends, KeyRepairs repairs) {
        this.scheduler = scheduler;
        this.leaderships = leaderships;
        this.appends = appends;
        this.repairs = repairs;
    }

    public void append(AppendKeyed call, Responder<KeyedAppended> responder) {
        Leadership leadership = leaderships.require(call.partition(), call.leaderEpoch());
        RecordBatch batch = Appends.parse(call.batch());
        KeyStamp stamp = KeyStamp.of(batch)
                .orElseThrow(() -> ErrorCode.INVALID_REQUEST
                        .because("The batch has no idempotency key.")
                        .exception());
        Set<Pending> queue = waiting.computeIfAbsent(leadership, lead -> {
            Set<Pending> started = new LinkedHashSet<>();
            scheduler.execute(() -> search(lead, started));
            return started;
        });
        var pending = new Pending(batch, stamp, responder);
        queue.add(pending);
        responder.onAbandoned(() -> queue.remove(pending));
    }

    private void search(Leadership leadership, Set<Pending> queue) {
        Optional<Problem> obstacle = leadership.ended()
                ? Optional.of(leadEnded())
                : repairs.obstacle(leadership.log().id());
        if (queue.isEmpty() || obstacle.isPresent()) {
            waiting.remove(leadership);
            List.copyOf(queue).forEach(pending -> pending.responder.refuse(obstacle.orElseThrow()));
            return;
        }
        List<Pending> group = queue.stream().limit(MAX_KEYS_PER_SEARCH).toList();
        Set<Hash> keys = new LinkedHashSet<>();
        group.forEach(pending -> keys.add(pending.stamp.key()));
        leadership.log().keys().search(keys, result -> {
            Result<Map<Hash, KeyEntry>> found = entriesOf(leadership, result);
            for (Pending pending : group) {
                if (!leadership.ended() && queue.remove(pending)) {
                    found.match(known -> decide(leadership, pending, known), pending.responder::refuse);
                }
            }
            scheduler.execute(() -> search(leadership, queue));
        });
    }

    private Result<Map<Hash, KeyEntry>> entriesOf(Leadership leadership, Keys.Search result) {
        if (leadership.ended()) {
            return leadEnded().result();
        }
        if (result instanceof Keys.Search.Found found) {
            return Result.ok(new HashMap<>(found.entries()));
        }
        if (result instanceof Keys.Search.Failed failed) {
            return appends.obstacle(leadership)
                    .orElseGet(() -> ErrorCode.PARTITION_OFFLINE.because(
                            "The leader cannot search its idempotency keys. Check its disk: " + failed.reason()))
                    .result();
        }
        return repairs.mend(leadership.log(), () -> !leadership.ended()).result();
    }

    private void decide(Leadership leadership, Pending pending, Map<Hash, KeyEntry> known) {
        Keys keys = leadership.log().keys();
        KeyEntry original = known.get(pending.stamp.key());
        boolean resend = original != null && original.stamp().writeId() == pending.stamp.writeId();
        if (original == null || !(resend || keys.remembers(original))) {
            appends.obstacle(leadership).ifPresentOrElse(pending.responder::refuse, () -> {
                pending.stamp.place(pending.batch, keys.count(), scheduler.wallClockMillis());
                long offset = leadership.append(pending.batch);
                known.put(pending.stamp.key(), KeyEntry.of(pending.batch).orElseThrow());
                acknowledge(leadership, pending, offset, false);
            });
        } else if (original.stamp().content().equals(pending.stamp.content())) {
            acknowledge(leadership, pending, original.offset(), !resend);
        } else {
            // Until the original is committed a later leader may drop it, and the key would be free after all.
            Responder<KeyedAppended> responder = pending.responder;
            Appends.whenCommitted(
                    leadership,
                    original.offset() + 1,
                    responder,
                    () -> responder.refuse(leadership.ended() ? leadEnded() : reused(leadership, original)));
        }
    }

    private static void acknowledge(Leadership leadership, Pending pending, long offset, boolean duplicate) {
        Appends.answerWhenCommitted(
                leadership,
                offset + pending.batch.recordCount(),
                pending.responder,
                copies -> new KeyedAppended(offset, copies, duplicate));
    }

    private static Problem reused(Leadership leadership, KeyEntry original) {
        return ErrorCode.IDEMPOTENCY_KEY_REUSED.because("This Idempotency-Key was used for other records, from offset "
                + original.offset() + " of "
                + leadership.topic().label(leadership.log().id().index())
                + ". A repeat must have the same keys and values, byte for byte. Give other records another key.");
    }

    private static Problem leadEnded() {
        return ErrorCode.NOT_LEADER.because("The leader changed before the batch was appended.");
    }
}
