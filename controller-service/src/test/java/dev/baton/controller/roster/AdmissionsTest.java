package dev.baton.controller.roster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.controller.FakeScheduler;
import dev.baton.controller.FakeSeating;
import dev.baton.protocol.message.ControllerCall.Apply;
import dev.baton.protocol.message.ControllerCall.Member;
import dev.baton.protocol.message.ControllerCall.TakeIn;
import dev.baton.protocol.message.Seat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AdmissionsTest {
    private static final Quorum THREE = Quorum.parse(1, List.of("1@c1:1:2", "2@c2:1:2", "3@c3:1:2"));

    private final FakeScheduler clock = new FakeScheduler();
    private final FakeSeating seating = new FakeSeating(THREE);
    private final Admissions admissions = admissionsOf(THREE, seating);

    private Admissions admissionsOf(Quorum listed, Seating members) {
        return new Admissions(clock, new Roster(listed, members, Map::of), () -> true, Map::of);
    }

    private static Seat newcomer(int id) {
        return new Seat(id, id + ".new-disk", "http://c" + id + ":1", "c" + id + ":2");
    }

    @Test
    void newcomersAreInvitedOnlyOnAnOperatorsWordAndSeatedOneAtATime() {
        var both = new TakeIn(List.of(newcomer(4), newcomer(5)), false);
        assertThat(admissions.hear(new Apply(newcomer(4), false)).seats()).isEmpty();
        assertThat(admissions.takeIn(both).waitsFor()).contains("4 to open its Raft port");
        assertThat(admissions.hear(new Apply(newcomer(4), true)).seats()).hasSize(3);
        admissions.hear(new Apply(newcomer(5), true));

        assertThat(admissions.takeIn(both).done()).isFalse();
        assertThat(admissions.list().waiting()).containsExactly(newcomer(5));
        admissions.takeIn(both);

        assertThat(admissions.takeIn(both).done()).isTrue();
        assertThat(admissions.list().members()).hasSize(5).endsWith(new Member(5, "http://c5:1", false));
    }

    @Test
    void onlyASilentMemberIsReplaced() {
        admissions.hear(new Apply(newcomer(2), true));
        var replace = new TakeIn(List.of(newcomer(2)), true);
        assertThatThrownBy(() -> admissions.takeIn(replace)).hasMessageContaining("still answers");

        seating.silent().add(2);
        admissions.takeIn(replace);

        assertThat(seating.seats()).extracting(Seat::raftId).containsExactly("1", "2.new-disk", "3");
    }

    @Test
    void changesThatMakeNoSenseAreRefusedWithTheirCause() {
        assertThatThrownBy(() -> admissions.takeIn(new TakeIn(List.of(newcomer(4)), false)))
                .hasMessageContaining("would have 4 members");
        assertThatThrownBy(() -> admissions.takeIn(new TakeIn(List.of(newcomer(4)), true)))
                .hasMessageContaining("nothing to replace");
        Quorum alone = Quorum.alone(1, "http://c1:1");
        assertThatThrownBy(() -> admissionsOf(alone, new FakeSeating(alone))
                        .takeIn(new TakeIn(List.of(newcomer(2), newcomer(3)), false)))
                .hasMessageContaining("runs alone");
    }

    @Test
    void anApplicantThatStopsIsForgotten() {
        admissions.hear(new Apply(newcomer(4), false));
        clock.run(5_000);
        assertThat(admissions.list().waiting()).isEmpty();
    }
}
