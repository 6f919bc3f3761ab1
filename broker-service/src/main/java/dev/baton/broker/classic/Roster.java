package dev.baton.broker.classic;

import dev.baton.broker.classic.RosterEntry.Allotted;
import dev.baton.broker.classic.RosterEntry.Member;
import dev.baton.broker.classic.RosterEntry.Phase;
import dev.baton.broker.classic.RosterEntry.Round;
import dev.baton.broker.classic.RosterEntry.Vacated;
import dev.baton.protocol.message.KafkaGroupCall.Identity;
import dev.baton.protocol.message.KafkaGroupCall.Share;
import dev.baton.protocol.message.KafkaGroupCall.Verdict;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the log holds of a group's Kafka members. It holds every step of a rebalance, so a failover repeats none. */
public final class Roster {
    private static final Round NEVER_JOINED = new Round(0, Phase.STABLE, "", "", "");

    private final SortedMap<String, Member> members = new TreeMap<>();
    private final SortedMap<String, Allotted> shares = new TreeMap<>();
    private Round round = NEVER_JOINED;
    private long weightBytes;

    public void apply(RosterEntry entry) {
        weightBytes += entry.weightBytes();
        if (entry instanceof Round next) {
            round = next;
        } else if (entry instanceof Member member) {
            forget(members.put(member.slot(), member));
        } else if (entry instanceof Allotted allotted) {
            forget(shares.put(allotted.slot(), allotted));
        } else if (entry instanceof Vacated vacated) {
            forget(members.remove(vacated.slot()));
            forget(shares.remove(vacated.slot()));
        }
    }

    public Stream<RosterEntry> entries() {
        return Stream.of(
                        members.values(),
                        shares.values(),
                        round.equals(NEVER_JOINED) ? List.<Round>of() : List.of(round))
                .flatMap(Collection::stream);
    }

    public Round round() {
        return round;
    }

    public Collection<Member> members() {
        return members.values();
    }

    public boolean isEmpty() {
        return members.isEmpty();
    }

    public long weightBytes() {
        return weightBytes;
    }

    /** Nothing, while the group rebalances. */
    public Share shareOf(Member member) {
        return round.phase() == Phase.STABLE ? lastShareOf(member) : Share.NOTHING;
    }

    Share lastShareOf(Member member) {
        Allotted allotted = shares.get(member.slot());
        return allotted == null ? Share.NOTHING : allotted.share();
    }

    /** The member that has the instance id or, if there is none, the member id. */
    public @Nullable Member holder(Identity who) {
        Member member = members.get(Member.slotOf(who));
        if (member != null || who.instanceId() != null) {
            return member;
        }
        // Older versions of some requests have no field for a static member's instance id.
        return members.values().stream()
                .filter(other -> other.id().equals(who.memberId()))
                .findFirst()
                .orElse(null);
    }

    public Verdict check(Identity who) {
        Member member = holder(who);
        if (member == null) {
            return Verdict.UNKNOWN_MEMBER_ID;
        }
        return member.id().equals(who.memberId()) ? Verdict.ACCEPTED : Verdict.FENCED_INSTANCE_ID;
    }

    /** Accepts a member of this generation, except in the given phase. */
    public Verdict check(Identity who, int generation, Phase refusedIn) {
        Verdict known = check(who);
        if (known != Verdict.ACCEPTED) {
            return known;
        } else if (generation != round.generation()) {
            return Verdict.ILLEGAL_GENERATION;
        }
        return round.phase() == refusedIn ? Verdict.REBALANCE_IN_PROGRESS : Verdict.ACCEPTED;
    }

    boolean leads(Member member) {
        return member.slot().equals(round.leaderSlot());
    }

    /** Whether the member waits for the next generation. */
    boolean hasRejoined(Member member) {
        return member.generation() > round.generation();
    }

    private void forget(@Nullable RosterEntry replaced) {
        if (replaced != null) {
            weightBytes -= replaced.weightBytes();
        }
    }
}
