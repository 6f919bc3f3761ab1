package dev.baton.system.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.Place;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Retention applies within 30 seconds, on every replica, with no other setting than its own. */
class RetentionStoriesTest extends Story {
    private static final long DUE_MILLIS = 30_000;

    @Test
    void aQuietTopicEmptiesAndItsReadersAreTold() {
        startWithReplicas(3, Map.of("retention.ms", 60_000L));
        produce("old");
        cluster.runFor(55_000);
        assertThat(cluster.readAll(ORDERS, 0)).containsExactly("old");

        cluster.runFor(5_000 + DUE_MILLIS);

        assertThat(cluster.brokers)
                .allMatch(broker -> broker.node().replicas().log(partition()).sizeBytes() == 0);
        assertThat(cluster.await(cluster.client(2).read(cluster.topic(ORDERS), 0, new Place.At(0), 0, 1_000)))
                .isInstanceOfSatisfying(
                        Result.Failed.class,
                        failed -> assertThat(failed.problem().code()).isEqualTo(ErrorCode.OFFSET_EXPIRED));
        assertThat(produce("later").offset()).isEqualTo(1);
    }

    @Test
    void aTopicThatIsWrittenEverySecondLosesItsOldRecordsAndOnlyThose() {
        startWithReplicas(3, Map.of("retention.ms", 20_000L));
        for (int second = 0; second < 80; second++) {
            produce("at " + second);
            cluster.runFor(1_000);
        }

        assertThat(logOf(1).startOffset()).isBetween(80 - 20 - DUE_MILLIS / 1_000, 80 - 20 + 1L);
    }

    @Test
    void aPartitionThatHasGoneQuietShrinksToItsSize() {
        long limitBytes = 200_000;
        startWithReplicas(3, Map.of("retention.bytes", limitBytes));
        for (int n = 0; n < 100; n++) {
            produce(n + "x".repeat(10_000));
        }

        cluster.runFor(DUE_MILLIS);

        assertThat(logOf(1).sizeBytes()).isBetween(limitBytes, limitBytes + (80 << 10));
        assertThat(logOf(2).startOffset()).isEqualTo(logOf(1).startOffset());
    }
}
