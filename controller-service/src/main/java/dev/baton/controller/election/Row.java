package dev.baton.controller.election;

import dev.baton.protocol.metadata.LogEnd;
import dev.baton.protocol.metadata.Partition;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A partition while a rule works on it. Each step keeps the ISR, the eligible replicas and their doubts consistent. */
final class Row {

    private final Partition before;
    private final int minIsr;
    private final Set<Integer> isr;
    private final Set<Integer> eligible;
    private final Set<Integer> failed;
    private final SortedMap<Integer, LogEnd> doubts;
    private @Nullable Integer leader;
    private long trimmedBefore;

    Row(Partition before, int minIsr) {
        this.before = before;
        this.minIsr = minIsr;
        isr = new TreeSet<>(before.isr());
        eligible = new TreeSet<>(before.eligible());
        failed = new TreeSet<>(before.failed());
        doubts = new TreeMap<>(before.doubts());
        leader = before.leader();
        trimmedBefore = before.trimmedBefore();
    }

    void setIsr(Collection<Integer> members) {
        // Below the minimum the high watermark stands still, so whoever leaves now misses no acknowledged record.
        eligible.addAll(isr);
        isr.clear();
        isr.addAll(members);
        eligible.removeIf(replica -> isr.size() >= minIsr || isr.contains(replica));
        doubts.keySet().retainAll(eligible);
        if (leader != null && !isr.contains(leader)) {
            leader = null;
        }
    }

    void leaveIsr(Set<Integer> brokers) {
        setIsr(isr.stream().filter(member -> !brokers.contains(member)).toList());
    }

    void loseData(int replica) {
        boolean neverLed = before.leader() == null && before.leaderEpoch() == 0;
        // A partition that never had a leader has no record to lose, and would otherwise stay offline for good.
        if (!neverLed) {
            eligible.remove(replica);
            doubts.remove(replica);
        }
    }

    void doubt(int replica, LogEnd end) {
        if (eligible.contains(replica)) {
            doubts.put(replica, end);
        }
    }

    void markFailed(int replica) {
        failed.add(replica);
        leaveIsr(Set.of(replica));
    }

    void clearFailed(int replica) {
        failed.remove(replica);
    }

    void trim(long beforeOffset) {
        trimmedBefore = Math.max(trimmedBefore, beforeOffset);
    }

    void handOverTo(int member) {
        if (!isr.contains(member)) {
            throw new IllegalArgumentException("broker " + member + " is not in the ISR " + isr);
        }
        leader = member;
    }

    /** Finds a leader if there is none, among the replicas known to hold every acknowledged record. */
    void elect(IntPredicate isLive) {
        if (leader != null) {
            return;
        }
        Stream.of(isr, mostTrustedEligible())
                .flatMap(candidates -> inReplicaOrder(candidates).stream())
                .filter(replica -> isLive.test(replica) && !failed.contains(replica))
                .findFirst()
                .ifPresent(elected -> {
                    if (!isr.contains(elected)) {
                        setIsr(List.of(elected));
                    }
                    leader = elected;
                });
    }

    /** A doubter may have cut off acknowledged records, so it leads only if no eligible replica can have more. */
    private Set<Integer> mostTrustedEligible() {
        Set<Integer> trusted = new TreeSet<>(eligible);
        if (doubts.isEmpty() || !doubts.keySet().containsAll(eligible)) {
            trusted.removeAll(doubts.keySet());
        } else {
            LogEnd highest = Collections.max(doubts.values());
            trusted.removeIf(doubter -> !highest.equals(doubts.get(doubter)));
        }
        return trusted;
    }

    /** The row under its next version, if anything about it changed. */
    Optional<Partition> ifChanged() {
        return withVersion(before.version()).equals(before) ? Optional.empty() : Optional.of(nextVersion());
    }

    Partition nextVersion() {
        return withVersion(before.version() + 1);
    }

    private Partition withVersion(int version) {
        return new Partition(
                before.replicas(),
                leader,
                before.leaderEpoch() + (Objects.equals(leader, before.leader()) ? 0 : 1),
                inReplicaOrder(isr),
                inReplicaOrder(eligible),
                doubts.isEmpty() ? Map.of() : new TreeMap<>(doubts),
                inReplicaOrder(failed),
                version,
                trimmedBefore,
                before.move(),
                before.evicted(),
                before.freshFromEpoch(),
                before.forced());
    }

    private List<Integer> inReplicaOrder(Set<Integer> brokers) {
        return List.copyOf(before.replicas().stream().filter(brokers::contains).toList());
    }
}
