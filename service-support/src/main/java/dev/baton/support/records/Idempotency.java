package dev.baton.support.records;

import dev.baton.protocol.batch.Hash;
import dev.baton.protocol.batch.KeyStamp;
import dev.baton.protocol.batch.RecordData;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request's idempotency key, and a hash of each record's key and value. Making one takes time: do it off the node's thread. */
public final class Idempotency {
    private static final int ABSENT = -1;

    private final ByteBuffer key;
    private final Hash keyHash;
    private final ByteBuffer recordHashes;

    public Idempotency(byte[] key, List<WriteRequest.Entry> records) {
        MessageDigest digest = Hash.sha256();
        digest.update(key);
        this.key = ByteBuffer.wrap(key);
        keyHash = Hash.of(digest);
        recordHashes = ByteBuffer.allocate(records.size() * Hash.BYTES);
        for (WriteRequest.Entry record : records) {
            add(digest, record.data().key());
            add(digest, record.data().value());
            Hash.of(digest).writeTo(recordHashes);
        }
    }

    ByteBuffer key() {
        return key;
    }

    /** Encodes the records that have these places in the request, and that share a partition. */
    byte[] encodeBatch(List<Integer> places, List<RecordData> records, long writeId) {
        MessageDigest content = Hash.sha256();
        places.forEach(place -> content.update(recordHashes.array(), place * Hash.BYTES, Hash.BYTES));
        return KeyStamp.encodeBatch(records, keyHash, Hash.of(content), writeId);
    }

    /** The length keeps a key apart from its value, and no value apart from an empty one. */
    private static void add(MessageDigest digest, @Nullable ByteBuffer field) {
        digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(0, field == null ? ABSENT : field.remaining()));
        if (field != null) {
            digest.update(field.duplicate());
        }
    }
}
