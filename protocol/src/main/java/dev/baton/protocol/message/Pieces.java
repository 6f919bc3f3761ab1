package dev.baton.protocol.message;

import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** Collects a message's bytes, and points at its large arrays. Jackson would copy those through its own buffer. */
final class Pieces extends OutputStream {
    /** From this length on, CBOR gives the length in four bytes. */
    static final int SHARED_BYTES = 1 << 16;

    private static final byte BYTES_WITH_INT_LENGTH = 0x5A;

    final Deque<ByteBuffer> all = new ArrayDeque<>(4);

    @Override
    public void write(int oneByte) {
        all.add(ByteBuffer.wrap(new byte[] {(byte) oneByte}));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        all.add(ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset, offset + length)));
    }

    /** Puts these bytes in the place of the last field, which was empty and so took one byte. */
    void replaceEmptyField(ByteBuffer bytes) {
        ByteBuffer last = all.getLast();
        last.limit(last.limit() - 1);
        all.add(ByteBuffer.allocate(1 + Integer.BYTES)
                .put(BYTES_WITH_INT_LENGTH)
                .putInt(bytes.remaining())
                .flip());
        all.add(bytes);
    }
}
