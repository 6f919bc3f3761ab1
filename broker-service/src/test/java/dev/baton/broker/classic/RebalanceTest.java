package dev.baton.broker.classic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.message.GroupCall.Seat;
import dev.baton.protocol.message.KafkaGroupCall.Admission;
import dev.baton.protocol.message.KafkaGroupCall.Allotment;
import dev.baton.protocol.message.KafkaGroupCall.Arrival;
import dev.baton.protocol.message.KafkaGroupCall.Candidate;
import dev.baton.protocol.message.KafkaGroupCall.Generation;
import dev.baton.protocol.message.KafkaGroupCall.Identity;
import dev.baton.protocol.message.KafkaGroupCall.JoinMember;
import dev.baton.protocol.message.KafkaGroupCall.Protocol;
import dev.baton.protocol.message.KafkaGroupCall.Share;
import dev.baton.protocol.message.KafkaGroupCall.SyncMember;
import dev.baton.protocol.message.KafkaGroupCall.Terms;
import dev.baton.protocol.message.KafkaGroupCall.Verdict;
import dev.baton.protocol.metadata.Id;
import dev.baton.protocol.metadata.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RebalanceTest {
    private static final Seat SEAT = new Seat(new PartitionId(new Id("3q2-7wAAQACAAAAAAAAAAQ"), 0), 0);
    private static final int REBALANCE_MILLIS = 20_000;
    private static final long ROOM_BYTES = 10_000;
    private static final Identity A = new Identity("a", null);
    private static final Identity B = new Identity("b", null);

    private final Roster roster = new Roster();
    private final List<RosterEntry> log = new ArrayList<>();
    private final Rounds rounds = new Rounds("workers", roster, this::write);
    private final Joins joins = new Joins("workers", roster, rounds, this::write);
    private long joinId;

    private void write(RosterEntry entry) {
        roster.apply(entry);
        log.add(entry);
    }

    private JoinMember call(Identity who, String... protocols) {
        List<Protocol> offered = Stream.of(protocols)
                .map(name -> new Protocol(name, new byte[1]))
                .toList();
        var terms = new Terms("app", "host", 10_000, REBALANCE_MILLIS, "consumer", offered, List.of("orders"));
        return new JoinMember(SEAT, "workers", who, Arrival.NAMED, ++joinId, terms);
    }

    private Admission enter(Identity who) {
        return joins.join(call(who, "range"), true, ROOM_BYTES);
    }

    private Allotment sync(Identity who, int shareBytes) {
        Map<String, Share> shares = new TreeMap<>();
        roster.members().forEach(member -> shares.put(member.id(), new Share(new byte[shareBytes], List.of())));
        return rounds.sync(
                new SyncMember(SEAT, "workers", who, roster.round().generation(), null, null, shares), ROOM_BYTES);
    }

    private void settle(Identity leader, Identity follower) {
        enter(leader);
        enter(follower);
        rounds.pass(Rounds.FIRST_DELAY_MILLIS);
        assertThat(sync(follower, 0).verdict()).isEqualTo(Verdict.PENDING);
        assertThat(sync(leader, 3).bytes()).hasSize(3);
    }

    @Test
    void membersThatStartTogetherShareAGenerationAndTheProtocolThatAllSupport() {
        assertThat(joins.join(call(A, "sticky", "range"), true, ROOM_BYTES).verdict())
                .isEqualTo(Verdict.PENDING);
        enter(B);
        assertThat(joins.join(call(new Identity("c", null), "sticky"), true, ROOM_BYTES)
                        .verdict())
                .isEqualTo(Verdict.INCONSISTENT_GROUP_PROTOCOL);
        rounds.pass(Rounds.FIRST_DELAY_MILLIS);

        assertThat(joins.admission(A).generation().candidates())
                .map(Candidate::who)
                .containsExactly(A, B);
        assertThat(joins.admission(B).generation()).isEqualTo(new Generation(1, "range", "a", List.of(), false));
    }

    @Test
    void aLeadersNextJoinRebalancesButNoRepeatDoes() {
        settle(A, B);
        assertThat(enter(B).generation().number()).isEqualTo(1);
        JoinMember again = call(A, "range");
        assertThat(joins.join(again, false, 0).verdict()).isEqualTo(Verdict.PENDING);
        enter(B);
        sync(A, 4);
        log.clear();

        assertThat(joins.join(again, false, 0).generation().number()).isEqualTo(2);
        assertThat(sync(A, 5).bytes()).hasSize(4);
        assertThat(log).isEmpty();
    }

    @Test
    void aStaticMemberReturnsToItsShareAndFencesItsFormerProcess() {
        var former = new Identity("a-1", "a");
        var next = new Identity("a-2", "a");
        settle(former, B);

        Generation generation = enter(next).generation();

        assertThat(generation.number()).isEqualTo(1);
        assertThat(generation.leaderId()).isEqualTo("a-2");
        assertThat(generation.assigned()).isTrue();
        assertThat(sync(next, 0).bytes()).hasSize(3);
        assertThat(roster.check(former)).isEqualTo(Verdict.FENCED_INSTANCE_ID);
        assertThat(enter(former).verdict()).isEqualTo(Verdict.FENCED_INSTANCE_ID);
    }

    @Test
    void whoeverHoldsUpARebalanceIsPutOut() {
        settle(A, B);
        var late = new Identity("c", null);
        enter(late);
        enter(B);
        rounds.pass(REBALANCE_MILLIS);
        assertThat(joins.join(call(A, "range"), false, ROOM_BYTES).verdict()).isEqualTo(Verdict.UNKNOWN_MEMBER_ID);
        assertThat(joins.admission(late).generation().leaderId()).isEqualTo("b");

        rounds.pass(REBALANCE_MILLIS);

        assertThat(roster.check(B)).isEqualTo(Verdict.UNKNOWN_MEMBER_ID);
        assertThat(sync(late, 0).verdict()).isEqualTo(Verdict.REBALANCE_IN_PROGRESS);
    }

    @Test
    void whatDoesNotFitIsRefusedAndMembersThatLeaveFreeTheirRoom() {
        assertThat(joins.join(call(A, "range"), true, 100).verdict()).isEqualTo(Verdict.GROUP_MAX_SIZE_REACHED);
        settle(A, B);
        enter(A);
        enter(B);
        assertThat(sync(A, (int) ROOM_BYTES).verdict()).isEqualTo(Verdict.GROUP_MAX_SIZE_REACHED);
        assertThat(roster.weightBytes()).isPositive();

        rounds.remove(roster.holder(B), "left");

        assertThat(roster.weightBytes()).isZero();
    }

    @Test
    void noBeginningOfTheLogIsStableWithAMemberThatHasNoShare() {
        settle(A, B);
        rounds.remove(roster.holder(A), "left");
        enter(B);
        sync(B, 3);
        enter(A);

        var replayed = new Roster();
        for (RosterEntry entry : log) {
            replayed.apply(entry);
            if (replayed.round().phase() == RosterEntry.Phase.STABLE) {
                assertThat(replayed.members())
                        .isNotEmpty()
                        .allMatch(one -> replayed.shareOf(one).bytes().length == 3);
            }
        }
        var restored = new Roster();
        roster.entries().forEach(restored::apply);
        assertThat(restored).usingRecursiveComparison().isEqualTo(replayed);
    }
}
