package dev.baton.broker.log;

import dev.baton.broker.log.PartitionLog.Admission;
import dev.baton.protocol.batch.BatchHeader;
import dev.baton.protocol.batch.ProducerIds;
import dev.baton.protocol.batch.ProducerStamp;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The last batches of the producers that appended last. It depends on the log alone, so all replicas agree on it. */
final class ProducerTable {
    private static final int MAX_PRODUCERS = 1_000;
    private static final int BATCHES_PER_PRODUCER = 5;

    // Each kind has its own limit. Otherwise short-lived clients could push out a gateway that is about to resend.
    private final Map<Long, List<StampedBatch>> gateways = new LinkedHashMap<>();
    private final Map<Long, List<StampedBatch>> clients = new LinkedHashMap<>();

    ProducerTable(List<StampedBatch> inLogOrder) {
        inLogOrder.forEach(this::add);
    }

    void add(StampedBatch batch) {
        Map<Long, List<StampedBatch>> leastRecentFirst = kindOf(batch.stamp());
        List<StampedBatch> last = leastRecentFirst.remove(batch.stamp().producerId());
        if (last == null || last.get(0).stamp().epoch() != batch.stamp().epoch()) {
            last = new ArrayList<>(BATCHES_PER_PRODUCER);
        } else if (last.size() == BATCHES_PER_PRODUCER) {
            last.remove(0);
        }
        last.add(batch);
        leastRecentFirst.put(batch.stamp().producerId(), last);
        if (leastRecentFirst.size() > MAX_PRODUCERS) {
            leastRecentFirst.remove(leastRecentFirst.keySet().iterator().next());
        }
    }

    Admission admit(BatchHeader batch) {
        ProducerStamp stamp = batch.stamp();
        List<StampedBatch> last = stamp == null ? null : kindOf(stamp).get(stamp.producerId());
        if (stamp == null || last == null) {
            return new Admission.Fresh();
        }
        StampedBatch newest = last.get(last.size() - 1);
        ProducerStamp next = newest.stamp().after(newest.recordCount());
        if (stamp.equals(next) || (stamp.epoch() > next.epoch() && stamp.sequence() == 0)) {
            return new Admission.Fresh();
        }
        for (StampedBatch known : last) {
            if (known.stamp().equals(stamp) && known.recordCount() == batch.recordCount()) {
                return new Admission.Duplicate(known.baseOffset());
            }
        }
        return new Admission.OutOfSequence(
                "Producer " + stamp.producerId() + " sent sequence " + stamp.sequence()
                        + " in its epoch " + stamp.epoch() + ", but the log expects sequence " + next.sequence()
                        + " in epoch " + next.epoch() + ", or sequence 0 in a later one.",
                next.epoch());
    }

    /** In log order, so that a table built from them equals this one. */
    List<StampedBatch> batches() {
        return Stream.concat(gateways.values().stream(), clients.values().stream())
                .flatMap(List::stream)
                .sorted(Comparator.comparingLong(StampedBatch::baseOffset))
                .toList();
    }

    private Map<Long, List<StampedBatch>> kindOf(ProducerStamp stamp) {
        return ProducerIds.isGateways(stamp.producerId()) ? gateways : clients;
    }
}
