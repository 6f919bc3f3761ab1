package dev.baton.controller.liveness;

import dev.baton.protocol.metadata.Broker;
import dev.baton.protocol.metadata.Metadata;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The contact with the latest incarnation of each registered broker. */
public final class Contacts {

    private final AwakeClock clock;
    private final long fenceAfterMillis;
    private final SortedMap<Integer, Contact> byBrokerId = new TreeMap<>();

    public Contacts(AwakeClock clock, Duration fenceAfter) {
        this.clock = clock;
        this.fenceAfterMillis = fenceAfter.toMillis();
    }

    /** Call it with each version of the committed metadata. */
    public void follow(Metadata metadata) {
        byBrokerId.keySet().retainAll(metadata.brokers().keySet());
        for (Broker broker : metadata.brokers().values()) {
            Contact known = byBrokerId.get(broker.id());
            if (known != null && known.broker().incarnation() == broker.incarnation()) {
                known.follow(broker, metadata.version());
            } else {
                byBrokerId.put(broker.id(), new Contact(clock, fenceAfterMillis, broker, metadata.version()));
            }
        }
    }

    /** The latest figure of each broker that has sent one. */
    public SortedMap<Integer, Long> diskFreeBytes() {
        SortedMap<Integer, Long> figures = new TreeMap<>();
        byBrokerId.forEach((id, contact) -> contact.diskFreeBytes().ifPresent(bytes -> figures.put(id, bytes)));
        return figures;
    }

    /** The brokers that reach this controller, but that others keep failing to reach. */
    public SortedSet<Integer> shunned() {
        return idsOf(Contact::isShunned);
    }

    /** The brokers that are fit to be handed a leadership: live, heard just now, and not complained of. */
    public SortedSet<Integer> inGoodStanding() {
        return idsOf(Contact::isInGoodStanding);
    }

    /**
     * Takes a report that the broker cannot be reached. A broker that is cut off reports all its peers, who would then be
     * unfit to take over from it, so its word counts for nothing against one that fewer nodes complain of.
     */
    void report(Contact accused, @Nullable Integer reporterId) {
        Optional<Contact> reporter = Optional.ofNullable(reporterId).flatMap(this::of);
        accused.accusedBy(Optional.ofNullable(reporterId));
        if (reporter.isEmpty() || reporter.get().accusers() <= accused.accusers()) {
            accused.reported();
        }
    }

    Collection<Contact> all() {
        return byBrokerId.values();
    }

    Optional<Contact> of(int brokerId) {
        return Optional.ofNullable(byBrokerId.get(brokerId));
    }

    Optional<Contact> ofBoot(int brokerId, long bootId) {
        return of(brokerId).filter(contact -> contact.broker().bootId() == bootId);
    }

    private SortedSet<Integer> idsOf(Predicate<Contact> test) {
        return all().stream()
                .filter(test)
                .map(contact -> contact.broker().id())
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
