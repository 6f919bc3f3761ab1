package dev.baton.controller.election;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.message.ControllerCall.IsrProposal;
import dev.baton.protocol.metadata.Partition;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class IsrProposalsTest {

    private final OnePartition partition = new OnePartition(3, 2);

    private void assertRefusedButSettled(IsrProposal proposal) {
        Partition before = partition.row();
        partition.deliver(1, proposal);
        assertThat(partition.row().isr()).isEqualTo(before.isr());
        assertThat(partition.row().version()).isEqualTo(before.version() + 1);
    }

    @Test
    void isrShrinksAndGrowsInReplicaOrderWithoutANewEpoch() {
        partition.propose(1);
        assertThat(partition.row().eligible()).containsExactly(2, 3);
        partition.propose(3, 1);

        assertThat(partition.row())
                .isEqualTo(new Partition(List.of(1, 2, 3), 1, 0, List.of(1, 3), List.of(), Map.of(), List.of(), 2));
    }

    @Test
    void proposalOfAFollowerOrAgainstAnOldVersionChangesNothing() {
        IsrProposal old = partition.proposal(1);
        partition.propose(1, 2);
        Partition before = partition.row();
        partition.deliver(1, old);
        partition.deliver(2, partition.proposal(2));

        assertThat(partition.row()).isEqualTo(before);
    }

    @Test
    void delayedProposalDoesNotAdmitAFollowerThatWasWipedMeanwhile() {
        partition.propose(1, 2);
        IsrProposal delayed = partition.proposal(1, 2, 3);
        partition.fence(3);
        partition.restartWiped(3);

        assertRefusedButSettled(delayed);
    }

    @Test
    void fencedOrFailedReplicaDoesNotJoin() {
        partition.fence(2);
        partition.fail(3);

        assertRefusedButSettled(partition.proposal(1, 2));
        assertRefusedButSettled(partition.proposal(1, 3));
    }

    @Test
    void isrWithoutItsLeaderOrWithAStrangerIsRefused() {
        assertRefusedButSettled(partition.proposal(2, 3));
        assertRefusedButSettled(partition.proposal(1, 9));
    }
}
