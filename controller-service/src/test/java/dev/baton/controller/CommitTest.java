package dev.baton.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.message.ControllerCall.ChangeIsr;
import dev.baton.protocol.message.ControllerCall.Committed;
import dev.baton.protocol.message.ControllerCall.CreateTopic;
import dev.baton.protocol.message.ControllerCall.Created;
import dev.baton.protocol.message.ControllerCall.ReadStatus;
import dev.baton.protocol.message.ControllerCall.Watch;
import dev.baton.protocol.metadata.Change;
import dev.baton.protocol.metadata.Change.TopicDeleted;
import dev.baton.protocol.metadata.Delta;
import dev.baton.protocol.metadata.Id;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class CommitTest {

    private final Story story = Story.withBrokers(3).withOrders(1, 3);

    private static CreateTopic create(String name) {
        return new CreateTopic(7, name, null, null, Map.of());
    }

    private void anotherControllerDeletesOrders() {
        Change deletion = new TopicDeleted(story.ordersId(0).topic());
        story.log.commitUnseen(new Delta(story.metadata().version() + 1, List.of(deletion)));
    }

    @Test
    void decisionsThatWaitShareTheNextCommitAndSeeEachOther() {
        long before = story.metadata().version();
        story.log.stall();
        Answer<Created> first = story.ask(create("a"));
        Answer<Created> second = story.ask(create("b"));
        Answer<Created> third = story.ask(create("c"));
        Answer<Created> rival = story.ask(new CreateTopic(8, "c", 2, null, Map.of()));
        assertThat(List.of(first, second, third, rival)).allMatch(Answer::isPending);

        story.log.resume();
        story.pass(5);
        assertThat(first.value().version()).isEqualTo(before + 1);
        assertThat(second.value().version()).isEqualTo(before + 2);
        assertThat(third.value().version()).isEqualTo(before + 2);
        assertThat(rival.code()).isEqualTo(ErrorCode.TOPIC_EXISTS);
    }

    @Test
    void commitInDoubtThatLandsLateVoidsTheDecisionMadeWithoutIt() {
        story.log.stall();
        Answer<Created> doubted = story.ask(create("a"));
        story.log.commitUnseen(story.log.leaveInDoubt());
        story.log.resume();

        assertThat(doubted.code()).isEqualTo(ErrorCode.NO_CONTROLLER);
        assertThat(story.ask(create("b")).code()).isEqualTo(ErrorCode.NO_CONTROLLER);
        assertThat(story.metadata().topicIds()).containsOnlyKeys("a", "orders");
        assertThat(story.ask(create("a")).value().isNew()).isTrue();
        assertThat(story.ask(create("b")).value().isNew()).isTrue();
    }

    @Test
    void logThatNeverAnswersLeavesNothingStuck() {
        story.log.stall();
        Answer<Created> unanswered = story.send(create("a"));
        story.pass(5_100);
        assertThat(unanswered.code()).isEqualTo(ErrorCode.NO_CONTROLLER);

        story.log.resume();
        story.pass(5);
        assertThat(story.ask(create("b")).value().isNew()).isTrue();
    }

    @Test
    void deposedControllerDoesNotSayThatATopicExists() {
        anotherControllerDeletesOrders();

        assertThat(story.ask(create("orders")).code()).isEqualTo(ErrorCode.NO_CONTROLLER);
    }

    @Test
    void deposedControllerDoesNotRefuseFromWhatItLastKnew() {
        anotherControllerDeletesOrders();

        assertThat(story.ask(new CreateTopic(7, "orders", 9, null, Map.of())).code())
                .isEqualTo(ErrorCode.NO_CONTROLLER);
    }

    @Test
    void deposedControllerReportsNoStatus() {
        anotherControllerDeletesOrders();

        assertThat(story.ask(new ReadStatus()).code()).isEqualTo(ErrorCode.NO_CONTROLLER);
    }

    @Test
    void malformedCallSpoilsNoOtherInItsCommit() {
        story.log.stall();
        story.send(new ReadStatus());
        Answer<Committed> malformed = story.send(new ChangeIsr(1, story.broker(1).bootId, null));
        Answer<Created> sound = story.send(create("a"));
        story.log.resume();
        story.pass(5);

        assertThat(malformed.code()).isEqualTo(ErrorCode.INTERNAL_ERROR);
        assertThat(sound.value().isNew()).isTrue();
    }

    @Test
    void controllerThatStepsDownRefusesAllThatWaitsAndNamesItsSuccessor() {
        story.log.stall();
        List<Answer<?>> waiting = List.of(
                story.send(create("a")),
                story.send(create("b")),
                story.send(story.broker(1).nextHeartbeat()),
                story.send(
                        new Watch(story.metadata().clusterId(), story.metadata().version(), 1_000)));
        story.node.becameStandby(OptionalInt.of(2));

        assertThat(waiting).allSatisfy(answer -> {
            assertThat(answer.code()).isEqualTo(ErrorCode.NO_CONTROLLER);
            assertThat(answer.problem().facts()).containsEntry("controller_url", "http://controller-2");
        });
        story.log.resume();
        story.pass(10_000);
        assertThat(story.metadata().topicIds()).containsOnlyKeys("a", "orders");
        assertThat(story.send(new ReadStatus()).code()).isEqualTo(ErrorCode.NO_CONTROLLER);
    }

    @Test
    void clusterIsFormedOnlyOnce() {
        Id formed = story.metadata().clusterId();
        story.node.becameActive();
        story.pass(500);

        assertThat(story.metadata().clusterId()).isNotNull().isEqualTo(formed);
    }
}
