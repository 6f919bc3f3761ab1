package dev.baton.gateway.resilience;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.gateway.routing.Resilience;
import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.Lane;
import dev.baton.protocol.metadata.Broker;
import dev.baton.protocol.metadata.Id;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BrokerGuardsTest {
    private static final Id STORAGE = new Id("3q2-7wAAQACAAAAAAAAAAQ");
    private static final Broker ONE = new Broker(1, null, "http://one", "test", STORAGE, 1, 1, true);
    private static final Broker TWO = new Broker(2, null, "http://two", "test", STORAGE, 2, 2, true);

    private final BrokerGuards guards = new BrokerGuards(Duration.ofHours(1));

    @Test
    void aSilentBrokersBreakerOpensAndNewMetadataClosesIt() {
        for (int i = 0; i < BrokerGuards.FAILURES_TO_OPEN; i++) {
            guards.admit(ONE, Lane.PRODUCE).orThrow().end(Resilience.Ending.UNANSWERED);
        }

        assertThatThrownBy(guards.admit(ONE, Lane.FETCH)::orThrow).hasMessageContaining("does not answer");
        assertThat(guards.admit(TWO, Lane.PRODUCE)).isInstanceOf(Result.Ok.class);
        guards.reset();
        assertThat(guards.admit(ONE, Lane.PRODUCE)).isInstanceOf(Result.Ok.class);
    }

    @Test
    void callsToAFormerIncarnationDoNotCountAgainstTheNext() {
        List<Resilience.Permit> old = Stream.generate(
                        () -> guards.admit(ONE, Lane.FETCH).orThrow())
                .limit(100)
                .toList();

        guards.reset();
        old.forEach(permit -> permit.end(Resilience.Ending.UNANSWERED));

        assertThat(guards.admit(ONE, Lane.PRODUCE)).isInstanceOf(Result.Ok.class);
    }

    @Test
    void readersCannotTakeTheWritersCalls() {
        List<Resilience.Permit> readers = Stream.generate(
                        () -> guards.admit(ONE, Lane.FETCH).orThrow())
                .limit(BrokerGuards.CALLS_PER_LANE)
                .toList();

        assertThatThrownBy(guards.admit(ONE, Lane.FETCH)::orThrow).hasMessageContaining("Too many calls");
        assertThat(guards.admit(ONE, Lane.PRODUCE)).isInstanceOf(Result.Ok.class);
        readers.get(0).end(Resilience.Ending.ABANDONED);
        assertThat(guards.admit(ONE, Lane.FETCH)).isInstanceOf(Result.Ok.class);
    }

    @Test
    void backoffStartsShortAndIsCapped() {
        assertThat(guards.backoffMillis(1)).isBetween(1L, 10L);
        assertThat(guards.backoffMillis(1_000)).isBetween(100L, 250L);
    }
}
