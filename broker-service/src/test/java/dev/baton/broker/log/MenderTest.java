package dev.baton.broker.log;

import static dev.baton.broker.log.StoreFixture.ORDERS;
import static dev.baton.broker.log.StoreFixture.batch;
import static dev.baton.broker.log.StoreFixture.file;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.broker.log.PartitionLog.Admission;
import dev.baton.protocol.batch.BatchHeader;
import dev.baton.protocol.batch.ProducerStamp;
import dev.baton.protocol.batch.RecordBatch;
import dev.baton.protocol.error.Result;
import dev.baton.protocol.metadata.LogEnd;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class MenderTest {
    private static final int BATCH_BYTES = stored(0, 0).sizeBytes();

    private final StoreFixture node = new StoreFixture(1);

    /** What every replica holds at this offset. Each batch has a producer of its own. */
    private static RecordBatch stored(long offset, int epoch) {
        return batch(offset, epoch, new ProducerStamp(offset, (short) 0, 0), 10 * offset, new byte[1000]);
    }

    private static List<RecordBatch> copies(long from, long to, int epoch) {
        return LongStream.range(from, to)
                .mapToObj(offset -> stored(offset, epoch))
                .toList();
    }

    private void write(long from, long to, int epoch) {
        copies(from, to, epoch).forEach(node.log()::append);
        node.sync();
    }

    private Optional<Damage> patch(long from, long to, List<RecordBatch> batches) {
        return node.<Result<Optional<Damage>>>await(
                        then -> node.log().mender().patch(new Damage(from, to), batches, then))
                .orThrow();
    }

    private String digest() {
        return node.<Result<String>>await(
                        then -> node.log().digest(0, node.log().end().offset(), then))
                .orThrow();
    }

    @Test
    void rotInAnyByteOfAHeaderIsPatchedForGood() {
        write(0, 10, 3);
        String sound = digest();
        for (int at = 0; at <= BatchHeader.BYTES; at++) {
            node.disk.flipBit(file(0, "log"), 5 * BATCH_BYTES + at, at % Byte.SIZE);
            assertThat(Damage.in(node.read(5))).as("byte %s", at).contains(new Damage(5, 6));

            assertThat(patch(5, 6, copies(5, 8, 3))).isEmpty();
            node.powerLoss();
            assertThat(digest()).isEqualTo(sound);
        }
    }

    @Test
    void batchOfAnotherEpochIsRefused() {
        write(0, 10, 3);
        node.disk.flipBit(file(0, "log"), 5 * BATCH_BYTES + 100, 0);
        long changes = node.disk.changeCount();

        assertThat(patch(5, 6, copies(5, 6, 2))).contains(new Damage(5, 6));
        assertThat(node.disk.changeCount()).isEqualTo(changes);
    }

    @Test
    void damageShrinksFromBothEnds() {
        write(0, 10, 0);
        for (int offset = 3; offset < 6; offset++) {
            node.disk.flipBit(file(0, "log"), offset * BATCH_BYTES + 100, 0);
        }

        assertThat(patch(3, 6, copies(5, 6, 0))).contains(new Damage(3, 5));
        assertThat(patch(3, 6, copies(3, 4, 0))).contains(new Damage(4, 5));
        assertThat(node.readableOffsets()).hasSize(9).doesNotContain(4L);
    }

    @Test
    void crashAtAnyPointOfRefillingALostSegmentCostsNothingElse() {
        node.log().configure(10L * BATCH_BYTES, Long.MAX_VALUE);
        write(0, 30, 0);
        String sound = digest();
        node.stop();
        for (int changes = 0; changes < 16; changes++) {
            node.disk.deleteFolder(file(10, "log"));
            node.disk.deleteFolder(file(10, "index"));
            node.restart();
            node.disk.haltAfter(changes);
            node.log().mender().patch(new Damage(10, 20), copies(10, 20, 0), ignored -> {});
            node.settle();
            node.powerLoss();
            assertThat(node.readableOffsets())
                    .filteredOn(offset -> offset / 10 != 1)
                    .hasSize(20);

            Optional<Damage> left = patch(10, 20, List.of());
            for (int round = 0; left.isPresent() && round < 10; round++) {
                left = patch(10, 20, copies(left.get().from(), 20, 0));
            }
            assertThat(digest()).isEqualTo(sound);
            node.stop();
        }
    }

    @Test
    void truncationInsideDamageKeepsTheOffsetsBelowItAndTheirProducers() {
        write(0, 10, 0);
        node.log().raiseHighWatermark(10);
        node.disk.flipBit(file(0, "log"), 5 * BATCH_BYTES + 100, 0);
        node.disk.flipBit(file(0, "log"), 6 * BATCH_BYTES + 100, 0);

        node.finish(done -> node.log().truncate(6, done));
        node.powerLoss();

        assertThat(node.log().end()).isEqualTo(new LogEnd(0, 6));
        assertThat(node.log().admit(stored(5, 0))).isEqualTo(new Admission.Duplicate(5));
        write(6, 8, 1);
        assertThat(patch(5, 6, copies(5, 7, 0))).isEmpty();
        node.stop();
        node.restart();
        assertThat(node.readableOffsets()).containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L);
    }

    @Test
    void patchRestoresTheEpochAndTheProducerThatALostCheckpointKnew() {
        write(0, 5, 0);
        write(5, 10, 2);
        String sound = digest();
        node.stop();
        node.disk.flipBit(ORDERS + "/checkpoint", 20, 0);
        node.disk.flipBit(file(0, "log"), 5 * BATCH_BYTES + 100, 0);
        node.restart();
        assertThat(node.log().admit(stored(5, 2))).isEqualTo(new Admission.Fresh());

        assertThat(patch(5, 6, copies(5, 6, 2))).isEmpty();
        node.stop();
        node.restart();

        assertThat(node.log().admit(stored(5, 2))).isEqualTo(new Admission.Duplicate(5));
        assertThat(node.log().endOfEpoch(0)).isEqualTo(new LogEnd(0, 5));
        assertThat(digest()).isEqualTo(sound);
    }
}
