package dev.baton.controller.election;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.metadata.LogEnd;
import dev.baton.protocol.metadata.Partition;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ElectionsTest {

    @Test
    void epochRisesWithTheLeaderAndVersionWithEveryChange() {
        var partition = new OnePartition(3, 2);
        partition.fence(3);
        assertThat(partition.row())
                .extracting(Partition::leader, Partition::leaderEpoch, Partition::version)
                .containsExactly(1, 0, 1);
        partition.fence(1);
        assertThat(partition.row())
                .extracting(Partition::leader, Partition::leaderEpoch, Partition::version)
                .containsExactly(2, 1, 2);
        partition.fence(2);
        assertThat(partition.row())
                .extracting(Partition::leader, Partition::leaderEpoch, Partition::version)
                .containsExactly(null, 2, 3);
        partition.restart(3);
        assertThat(partition.row().version()).isEqualTo(3);
    }

    @Test
    void followerThatMissedWritesIsNotElected() {
        var partition = new OnePartition(2, 1);
        partition.fence(2);
        partition.fence(1);
        partition.restart(2);
        assertThat(partition.row().leader()).isNull();

        partition.restart(1);
        assertThat(partition.row().leader()).isEqualTo(1);
        assertThat(partition.row().isr()).containsExactly(1);
    }

    @Test
    void eitherOfTwoThatWereFencedTogetherMayLead() {
        var partition = new OnePartition(2, 1);
        partition.fence(1, 2);
        partition.readmit(2);

        assertThat(partition.row().leader()).isEqualTo(2);
        assertThat(partition.row().eligible()).isEmpty();
    }

    @Test
    void othersStayEligibleWhileTheIsrIsBelowItsMinimum() {
        var partition = new OnePartition(3, 2);
        partition.fence(1, 2, 3);
        partition.restart(3);
        partition.restart(2);
        assertThat(partition.row().eligible()).containsExactly(1, 2);

        partition.fence(3);
        assertThat(partition.row().leader()).isEqualTo(2);
        assertThat(partition.row().eligible()).containsExactly(1, 3);
    }

    @Test
    void eligibilityEndsOnceWritesCanBeAcknowledgedAgain() {
        var partition = new OnePartition(3, 2);
        partition.fence(3);
        partition.fence(2);
        assertThat(partition.row().eligible()).containsExactly(2);
        partition.restart(3);
        partition.propose(1, 3);
        partition.fence(1, 3);
        partition.restart(2);

        assertThat(partition.row().leader()).isNull();
    }

    @Test
    void lastMemberIsNotElectedWithAnEmptyDisk() {
        var partition = new OnePartition(2, 1);
        partition.fence(2);
        partition.fence(1);
        partition.restartWiped(1);

        assertThat(partition.row().leader()).isNull();
        assertThat(partition.row().eligible()).isEmpty();
    }

    @Test
    void replicaThatLostItsFolderIsNotElectedEvenAfterAnotherRestart() {
        var partition = new OnePartition(2, 1);
        partition.fence(1, 2);
        partition.restartWithoutTheFolder(2);
        partition.fence(2);
        partition.restart(2);

        assertThat(partition.row().leader()).isNull();
        assertThat(partition.row().eligible()).containsExactly(1);
    }

    @Test
    void partitionThatNeverHadALeaderHasNothingToLose() {
        var partition = new OnePartition(1, 1, false);
        partition.restartWithoutTheFolder(1);

        assertThat(partition.row().leader()).isEqualTo(1);
    }

    @Test
    void doubterWaitsForAnEligibleReplicaWithoutDoubt() {
        var partition = new OnePartition(2, 1);
        partition.fence(1, 2);
        partition.restartInDoubt(1, 0, 100);
        assertThat(partition.row().leader()).isNull();

        partition.restart(2);
        assertThat(partition.row().leader()).isEqualTo(2);
        assertThat(partition.row().doubts()).isEmpty();
    }

    @Test
    void amongDoubtersTheHighestLogLeadsOnceItIsLive() {
        var partition = new OnePartition(3, 2);
        partition.fence(1, 2, 3);
        partition.restartInDoubt(3, 2, 50);
        partition.fence(3);
        partition.restartInDoubt(1, 1, 900);
        partition.restartInDoubt(2, 2, 49);
        assertThat(partition.row().leader()).isNull();

        partition.restart(3);
        assertThat(partition.row().leader()).isEqualTo(3);
        assertThat(partition.row().doubts()).containsOnlyKeys(1, 2);
    }

    @Test
    void anyLiveDoubterLeadsOnATie() {
        var partition = new OnePartition(2, 1);
        partition.fence(1, 2);
        partition.restartInDoubt(1, 0, 50);
        partition.fence(1);
        partition.restartInDoubt(2, 0, 50);

        assertThat(partition.row().leader()).isEqualTo(2);
    }

    @Test
    void registrationReplacesADoubtThatItRepeatsAndLeavesOneThatItDoesNot() {
        var partition = new OnePartition(2, 1);
        partition.fence(1, 2);
        partition.restartInDoubt(1, 0, 50);
        partition.fence(1);
        partition.restartInDoubt(1, 0, 40);
        partition.fence(1);
        partition.restart(1);

        assertThat(partition.row().doubts()).isEqualTo(Map.of(1, new LogEnd(0, 40)));
    }

    @Test
    void doubterLeadsOnceTheOnlyOtherCandidateTurnsOutWiped() {
        var partition = new OnePartition(2, 1);
        partition.fence(1, 2);
        partition.restartInDoubt(1, 0, 50);
        partition.restartWiped(2);

        assertThat(partition.row().leader()).isEqualTo(1);
    }

    @Test
    void failedReplicaHandsOverAndKeepsItsRightUntilItOpensAgain() {
        var partition = new OnePartition(2, 2);
        partition.fail(1);
        assertThat(partition.row().leader()).isEqualTo(2);
        partition.fence(1, 2);
        partition.restartUnableToOpen(1);
        assertThat(partition.row().leader()).isNull();

        partition.fence(1);
        partition.restart(1);
        assertThat(partition.row().leader()).isEqualTo(1);
        assertThat(partition.row().failed()).isEmpty();
    }
}
