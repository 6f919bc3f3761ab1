package dev.baton.broker.classic;

import static java.util.Objects.requireNonNull;

import dev.baton.broker.classic.RosterEntry.Member;
import dev.baton.broker.classic.RosterEntry.Phase;
import dev.baton.broker.classic.RosterEntry.Round;
import dev.baton.protocol.message.KafkaGroupCall.Admission;
import dev.baton.protocol.message.KafkaGroupCall.Candidate;
import dev.baton.protocol.message.KafkaGroupCall.Generation;
import dev.baton.protocol.message.KafkaGroupCall.Identity;
import dev.baton.protocol.message.KafkaGroupCall.JoinMember;
import dev.baton.protocol.message.KafkaGroupCall.Terms;
import dev.baton.protocol.message.KafkaGroupCall.Verdict;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides who may join one group, and whether that takes a rebalance. */
public final class Joins {
    private static final Logger LOG = LoggerFactory.getLogger(Joins.class);

    private final String group;
    private final Roster roster;
    private final Rounds rounds;
    private final Consumer<RosterEntry> log;

    public Joins(String group, Roster roster, Rounds rounds, Consumer<RosterEntry> log) {
        this.group = group;
        this.roster = roster;
        this.rounds = rounds;
        this.log = log;
    }

    /**
     * Joins a member, unless the call is a repeat.
     *
     * @param isNew whether the member id was made for this join, or for the one that it follows up
     * @param roomBytes how much more the group may weigh
     */
    public Admission join(JoinMember call, boolean isNew, long roomBytes) {
        Member before = roster.holder(call.who());
        if (before != null && before.joinId() == call.joinId()) {
            return admission(call.who());
        }
        Verdict verdict = judge(call, before, isNew, roomBytes);
        if (verdict != Verdict.ACCEPTED) {
            return new Admission(verdict, null);
        }
        boolean returns = before != null && before.id().equals(call.who().memberId());
        if (!returns) {
            LOG.info("Group {}: {} joined", group, call.who().memberId());
        }
        boolean rebalances = before == null || !keepsGeneration(before, call.terms(), returns);
        if (rebalances) {
            rounds.rebalance(call.terms().protocolType());
        }
        log.accept(new Member(
                before != null && returns ? before.who() : call.who(),
                call.terms(),
                call.joinId(),
                roster.round().generation() + (rebalances ? 1 : 0),
                before == null ? null : returns ? before.formerId() : before.id()));
        rounds.advance();
        return admission(call.who());
    }

    /** What the member's last join has come to. */
    public Admission admission(Identity who) {
        Verdict known = roster.check(who);
        if (known != Verdict.ACCEPTED) {
            return new Admission(known, null);
        }
        Member member = requireNonNull(roster.holder(who));
        if (roster.hasRejoined(member)) {
            return new Admission(Verdict.PENDING, null);
        }
        // If the next rebalance has begun already, the member learns of that when it syncs.
        Round round = roster.round();
        List<Candidate> candidates = !roster.leads(member)
                ? List.of()
                : roster.members().stream()
                        .flatMap(one ->
                                one.metadata(round.protocol()).map(bytes -> new Candidate(one.who(), bytes)).stream())
                        .toList();
        String leaderId = roster.members().stream()
                .filter(roster::leads)
                .map(Member::id)
                .findFirst()
                .orElse("");
        return new Admission(
                Verdict.ACCEPTED,
                new Generation(
                        round.generation(), round.protocol(), leaderId, candidates, round.phase() == Phase.STABLE));
    }

    private Verdict judge(JoinMember call, @Nullable Member before, boolean isNew, long roomBytes) {
        if (!isNew && roster.check(call.who()) != Verdict.ACCEPTED) {
            return roster.check(call.who());
        } else if (before != null && call.who().memberId().equals(before.formerId())) {
            return Verdict.FENCED_INSTANCE_ID;
        }
        List<Member> others = roster.members().stream()
                .filter(member -> before == null || !member.id().equals(before.id()))
                .toList();
        if (!Protocols.fit(call.terms(), others)) {
            return Verdict.INCONSISTENT_GROUP_PROTOCOL;
        }
        long moreBytes = call.terms().weightBytes() - (before == null ? 0 : before.weightBytes());
        return moreBytes > roomBytes ? Verdict.GROUP_MAX_SIZE_REACHED : Verdict.ACCEPTED;
    }

    private boolean keepsGeneration(Member before, Terms terms, boolean sameProcess) {
        Phase phase = roster.round().phase();
        if (sameProcess) {
            // A leader joins a stable group in order to assign anew, as when a topic has grown.
            return Protocols.same(before.terms(), terms)
                    && (phase == Phase.ASSIGNING || (phase == Phase.STABLE && !roster.leads(before)));
        }
        // The metadata of a process that has just started differs, since it owns nothing yet.
        return phase == Phase.STABLE
                && terms.protocolType().equals(before.terms().protocolType())
                && terms.topics().equals(before.terms().topics())
                && Protocols.names(terms).equals(Protocols.names(before.terms()));
    }
}
