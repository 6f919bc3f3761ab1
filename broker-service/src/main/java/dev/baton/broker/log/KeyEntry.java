package dev.baton.broker.log;

import dev.baton.protocol.batch.Hash;
import dev.baton.protocol.batch.KeyStamp;
import dev.baton.protocol.batch.RecordBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * What is remembered of one keyed batch. An offset and an epoch name the same batch on every replica, so an entry from
 * anywhere can be checked against a log's epochs, even after retention has removed the batch.
 */
public record KeyEntry(KeyStamp stamp, long offset, int leaderEpoch) {
    public static final int BYTES = 64;

    private static final Hash NO_KEY = new Hash(0, 0);

    public static Optional<KeyEntry> of(RecordBatch batch) {
        return KeyStamp.of(batch).map(stamp -> new KeyEntry(stamp, batch.baseOffset(), batch.leaderEpoch()));
    }

    /** Stands in for an entry that no replica has, so that nobody looks for it again. */
    static KeyEntry lost(long number, long offset, int leaderEpoch) {
        return new KeyEntry(new KeyStamp(NO_KEY, NO_KEY, 0, number, 0), offset, leaderEpoch);
    }

    /** The entries that pass their checksum, among bytes that begin with the entry of this number. */
    public static List<KeyEntry> readAll(byte[] bytes, long firstNumber) {
        List<KeyEntry> entries = new ArrayList<>();
        for (int at = 0; at + BYTES <= bytes.length; at += BYTES) {
            ByteBuffer in = ByteBuffer.wrap(bytes).slice(at, BYTES);
            long number = firstNumber + at / BYTES;
            if (in.getInt(BYTES - Integer.BYTES) == checksum(in, number)) {
                var stamp = new KeyStamp(Hash.read(in), Hash.read(in), in.getLong(), number, in.getLong());
                entries.add(new KeyEntry(stamp, in.getLong(), in.getInt()));
            }
        }
        return entries;
    }

    public long number() {
        return stamp.number();
    }

    boolean isLost() {
        return stamp.key().equals(NO_KEY);
    }

    void writeTo(ByteBuffer out) {
        ByteBuffer own = out.slice();
        stamp.key().writeTo(out);
        stamp.content().writeTo(out);
        out.putLong(stamp.writeId())
                .putLong(stamp.appendMillis())
                .putLong(offset)
                .putInt(leaderEpoch);
        out.putInt(checksum(own, number()));
    }

    private static int checksum(ByteBuffer entry, long number) {
        var crc = new CRC32C();
        crc.update(entry.slice(0, BYTES - Integer.BYTES));
        crc.update(ByteBuffer.allocate(Long.BYTES).putLong(0, number));
        return (int) crc.getValue();
    }
}
