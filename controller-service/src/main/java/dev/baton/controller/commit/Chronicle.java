package dev.baton.controller.commit;

import dev.baton.protocol.metadata.Broker;
import dev.baton.protocol.metadata.Change;
import dev.baton.protocol.metadata.Change.BrokerChanged;
import dev.baton.protocol.metadata.Change.PartitionChanged;
import dev.baton.protocol.metadata.Event;
import dev.baton.protocol.metadata.Metadata;
import dev.baton.protocol.metadata.Partition;
import dev.baton.protocol.metadata.Topic;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells, as events, what one decision changed. One that changes thousands of partitions names a few and counts the rest. */
final class Chronicle {
    private static final int MAX_NAMED_OF_A_TYPE = 12;

    private final long wallClockMillis;
    private final String cause;
    private final List<Event> events = new ArrayList<>();
    private final Map<Event.Type, Integer> counts = new EnumMap<>(Event.Type.class);

    private Chronicle(long wallClockMillis, String cause) {
        this.wallClockMillis = wallClockMillis;
        this.cause = cause;
    }

    static List<Event> of(Metadata before, List<? extends Change> changes, String cause, long wallClockMillis) {
        var chronicle = new Chronicle(wallClockMillis, cause);
        for (Change change : changes) {
            if (change instanceof BrokerChanged changed) {
                chronicle.broker(before.brokers().get(changed.broker().id()), changed.broker());
            } else if (change instanceof PartitionChanged changed) {
                Topic topic = before.topics().get(changed.id().topic());
                if (topic != null) {
                    chronicle.partition(topic, changed.id().index(), changed.partition());
                }
            }
        }
        return chronicle.finish();
    }

    private void broker(@Nullable Broker old, Broker now) {
        if (old == null || old.incarnation() != now.incarnation()) {
            add(Event.Type.BROKER_REGISTERED, "It runs release " + now.version() + " at " + now.url() + ".", now.id());
        } else if (old.live() && !now.live()) {
            add(Event.Type.BROKER_FENCED, "It leads nothing and is in no ISR.", now.id());
        } else if (!old.live() && now.live()) {
            add(Event.Type.BROKER_READMITTED, "It may catch up and lead again.", now.id());
        }
    }

    private void partition(Topic topic, int index, Partition now) {
        Partition old = topic.partitions().get(index);
        Event.Type type;
        Supplier<String> detail;
        if (now.leaderEpoch() != old.leaderEpoch() && now.leader() == null) {
            type = Event.Type.PARTITION_OFFLINE;
            detail = () -> "It waits for one of brokers " + now.eligible() + ".";
        } else if (now.leaderEpoch() != old.leaderEpoch()) {
            type = Event.Type.LEADER_ELECTED;
            detail = () ->
                    "Broker " + now.leader() + " leads in epoch " + now.leaderEpoch() + ", with ISR " + now.isr() + ".";
        } else if (!now.isr().equals(old.isr())) {
            type = Event.Type.ISR_CHANGED;
            detail = () -> "The ISR went from " + old.isr() + " to " + now.isr() + ".";
        } else if (now.trimmedBefore() != old.trimmedBefore()) {
            type = Event.Type.PARTITION_TRIMMED;
            detail = () -> "The records before offset " + now.trimmedBefore() + " are gone.";
        } else {
            return;
        }
        if (counts.merge(type, 1, Integer::sum) <= MAX_NAMED_OF_A_TYPE) {
            Integer broker = type == Event.Type.ISR_CHANGED ? mover(old, now) : now.leader();
            events.add(new Event(wallClockMillis, type, cause, detail.get(), broker, topic.name(), index));
        }
    }

    /** The first replica that joined or left the ISR. */
    private static @Nullable Integer mover(Partition old, Partition now) {
        return now.replicas().stream()
                .filter(id -> old.isr().contains(id) != now.isr().contains(id))
                .findFirst()
                .orElse(null);
    }

    private List<Event> finish() {
        counts.forEach((type, count) -> {
            if (count > MAX_NAMED_OF_A_TYPE) {
                add(type, "The same for " + (count - MAX_NAMED_OF_A_TYPE) + " more partitions.", null);
            }
        });
        return events;
    }

    private void add(Event.Type type, String detail, @Nullable Integer broker) {
        events.add(new Event(wallClockMillis, type, cause, detail, broker, null, null));
    }
}
