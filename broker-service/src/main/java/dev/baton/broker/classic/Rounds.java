package dev.baton.broker.classic;

import static java.util.Objects.requireNonNull;

import dev.baton.broker.classic.RosterEntry.Allotted;
import dev.baton.broker.classic.RosterEntry.Member;
import dev.baton.broker.classic.RosterEntry.Phase;
import dev.baton.broker.classic.RosterEntry.Round;
import dev.baton.broker.classic.RosterEntry.Vacated;
import dev.baton.protocol.message.KafkaGroupCall.Allotment;
import dev.baton.protocol.message.KafkaGroupCall.Share;
import dev.baton.protocol.message.KafkaGroupCall.SyncMember;
import dev.baton.protocol.message.KafkaGroupCall.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one group from generation to generation. A failover may keep only the first entries of a step, so each step
 * writes them in an order in which every beginning is a sound state.
 */
public final class Rounds {
    /** Members that start together then share the first generation. */
    static final long FIRST_DELAY_MILLIS = 300;

    private static final Logger LOG = LoggerFactory.getLogger(Rounds.class);

    private final String group;
    private final Roster roster;
    private final Consumer<RosterEntry> log;
    private long phaseMillis;
    private long delayMillis;

    /** The log must apply each entry to the roster at once. */
    public Rounds(String group, Roster roster, Consumer<RosterEntry> log) {
        this.group = group;
        this.roster = roster;
        this.log = log;
    }

    /** Takes the leader's shares if they are due and add no more than the room, and gives the member its own. */
    public Allotment sync(SyncMember call, long roomBytes) {
        Verdict verdict = roster.check(call.who(), call.generation(), Phase.JOINING);
        Round round = roster.round();
        if (verdict != Verdict.ACCEPTED) {
            return Allotment.none(verdict);
        } else if (differs(call.protocolType(), round.protocolType()) || differs(call.protocol(), round.protocol())) {
            return Allotment.none(Verdict.INCONSISTENT_GROUP_PROTOCOL);
        }
        Member member = requireNonNull(roster.holder(call.who()));
        if (round.phase() == Phase.ASSIGNING) {
            if (!roster.leads(member)) {
                return Allotment.none(Verdict.PENDING);
            } else if (!allot(call.shares(), roomBytes)) {
                remove(member, "assigned more than the group has room for");
                return Allotment.none(Verdict.GROUP_MAX_SIZE_REACHED);
            }
        }
        return new Allotment(
                Verdict.ACCEPTED,
                round.protocolType(),
                round.protocol(),
                roster.shareOf(member).bytes());
    }

    public void remove(Member member, String why) {
        LOG.info("Group {}: {} {}", group, member.id(), why);
        rebalance(roster.round().protocolType());
        log.accept(new Vacated(member.slot()));
    }

    /** Lets time pass, and puts out the members that hold up a rebalance for longer than any member allows. */
    public void pass(long millis) {
        Phase phase = roster.round().phase();
        if (roster.isEmpty() || phase == Phase.STABLE) {
            return;
        }
        phaseMillis += millis;
        delayMillis -= millis;
        boolean overdue = delayMillis <= 0
                && roster.members().stream().allMatch(member -> member.terms().rebalanceMillis() <= phaseMillis);
        if (!overdue) {
            advance();
        } else if (phase == Phase.ASSIGNING) {
            membersThat(roster::leads).forEach(leader -> remove(leader, "led a rebalance and sent no assignments"));
        } else {
            // A static member keeps its place until its session ends.
            membersThat(member -> !roster.hasRejoined(member) && member.who().instanceId() == null)
                    .forEach(late -> remove(late, "did not rejoin in time"));
            beginGeneration();
        }
    }

    /** Begins the next generation if every member waits for it. */
    public void advance() {
        if (delayMillis <= 0 && roster.members().stream().allMatch(roster::hasRejoined)) {
            beginGeneration();
        }
    }

    void rebalance(String protocolType) {
        Round round = roster.round();
        if (roster.isEmpty()) {
            delayMillis = FIRST_DELAY_MILLIS;
        }
        if (roster.isEmpty() || round.phase() != Phase.JOINING) {
            enter(new Round(round.generation(), Phase.JOINING, protocolType, round.protocol(), round.leaderSlot()));
        }
    }

    private void beginGeneration() {
        List<Member> ready = membersThat(roster::hasRejoined);
        if (!ready.isEmpty()) {
            Member leader = ready.stream().filter(roster::leads).findFirst().orElse(ready.get(0));
            enter(new Round(
                    roster.round().generation() + 1,
                    Phase.ASSIGNING,
                    leader.terms().protocolType(),
                    Protocols.elect(roster.members()),
                    leader.slot()));
        }
    }

    private boolean allot(Map<String, Share> shares, long roomBytes) {
        List<Allotted> allotted = new ArrayList<>();
        long moreBytes = 0;
        for (Member member : roster.members()) {
            Share share = shares.getOrDefault(member.id(), Share.NOTHING);
            allotted.add(new Allotted(member.slot(), share));
            moreBytes += share.weightBytes() - roster.lastShareOf(member).weightBytes();
        }
        if (moreBytes > roomBytes) {
            return false;
        }
        allotted.forEach(log);
        Round round = roster.round();
        enter(new Round(round.generation(), Phase.STABLE, round.protocolType(), round.protocol(), round.leaderSlot()));
        LOG.info("Group {}: generation {} is stable, members: {}", group, round.generation(), allotted.size());
        return true;
    }

    private void enter(Round round) {
        phaseMillis = 0;
        log.accept(round);
    }

    private List<Member> membersThat(Predicate<Member> test) {
        return roster.members().stream().filter(test).toList();
    }

    private static boolean differs(@Nullable String named, String actual) {
        return named != null && !named.equals(actual);
    }
}
