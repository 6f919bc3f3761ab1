package dev.baton.protocol.metadata;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A controller acts on a restored move by itself, so one that makes no sense would stop every controller in turn. */
class LayoutTest {
    private final Id id = Id.random(new SplittableRandom(1));

    @Test
    void aMoveLeadsFromSomeOfItsReplicasToDistinctBrokers() {
        assertThatCode(withMove(List.of(1), List.of(3, 2))::check).doesNotThrowAnyException();

        for (Layout unsound : List.of(
                withMove(List.of(), List.of(1)),
                withMove(List.of(3), List.of(1)),
                withMove(List.of(1), List.of(2, 2)),
                withMove(List.of(1), List.of(4)))) {
            assertThatThrownBy(unsound::check).hasMessageContaining("orders is not placed");
        }
    }

    private Layout withMove(List<Integer> from, List<Integer> to) {
        List<Broker> brokers = Stream.of(1, 2, 3)
                .map(broker -> new Broker(broker, null, "url", "1.0", id, 0, 0, false))
                .toList();
        var orders = new Layout.Placed(
                new Topic("orders", id, 1, Map.of(), List.of(), 0),
                List.of(new Layout.Place(List.of(1, 2), new Move(from, to), 0, List.of())));
        return new Layout(id, 1, null, 0, brokers, List.of(orders), Map.of(), null);
    }
}
