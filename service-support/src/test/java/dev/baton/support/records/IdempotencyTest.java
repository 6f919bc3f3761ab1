package dev.baton.support.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.batch.Header;
import dev.baton.protocol.batch.KeyStamp;
import dev.baton.protocol.batch.RecordBatch;
import dev.baton.protocol.batch.RecordData;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdempotencyTest {
    private static RecordData record(String key, String value) {
        return new RecordData(
                0, key == null ? null : UTF_8.encode(key), value == null ? null : UTF_8.encode(value), List.of());
    }

    private static RecordBatch batchOf(RecordData... records) {
        List<WriteRequest.Entry> entries = Stream.of(records)
                .map(record -> new WriteRequest.Entry(0, record))
                .toList();
        List<Integer> places = IntStream.range(0, records.length).boxed().toList();
        byte[] batch = new Idempotency("order-1".getBytes(UTF_8), entries).encodeBatch(places, List.of(records), 7);
        return RecordBatch.read(ByteBuffer.wrap(batch));
    }

    /** Logs hold these hashes, so a repeat after an upgrade depends on them. */
    @Test
    void theStoredHeaderNeverChanges() {
        Header header = batchOf(record("k", "paid"), record(null, ""))
                .records()
                .findFirst()
                .orElseThrow()
                .data()
                .headers()
                .get(0);

        assertThat(header.key()).isEqualTo("baton.idempotency");
        assertThat(HexFormat.of().formatHex(header.value()))
                .isEqualTo("0bafe22156d2698c143b86040446d366" + "71578e0f7fbc897997803b7e2bf23adf" + "0000000000000007"
                        + "00".repeat(16));
    }

    @Test
    void theSameBytesInOtherPlacesAreOtherContent() {
        assertThat(Stream.of(
                        batchOf(record("a", "b")),
                        batchOf(record("ab", "")),
                        batchOf(record("ab", null)),
                        batchOf(record(null, "ab")),
                        batchOf(record("", "ab")),
                        batchOf(record(null, "a"), record(null, "b")),
                        batchOf(record(null, "b"), record(null, "a"))))
                .extracting(batch -> KeyStamp.of(batch).orElseThrow().content())
                .doesNotHaveDuplicates();
    }
}
