package dev.baton.support.link;

import dev.baton.protocol.message.Wire;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A frame on its way out. It points at its message's large arrays, so a waiting batch is not held twice. */
final class OutgoingFrame {
    /** Twice the CBOR encoder's own buffer, which it reuses. A whole array of this size can only be the message's. */
    private static final int SHARED_ARRAY_BYTES = 32 << 10;

    private final ByteBuffer header = ByteBuffer.allocate(Frame.HEADER_BYTES);
    private final Deque<ByteBuffer> pieces = new ArrayDeque<>(4);
    private long payloadBytes;

    private OutgoingFrame(long callId, Frame.Kind kind, @Nullable Object message) {
        pieces.add(header);
        if (message != null) {
            Wire.encode(message, new Collector());
        }
        header.putInt((int) payloadBytes).putLong(callId).put(kind.code).flip();
    }

    static OutgoingFrame of(long callId, Frame.Kind kind, Object message) {
        return new OutgoingFrame(callId, kind, message);
    }

    static OutgoingFrame cancel(long callId) {
        return new OutgoingFrame(callId, Frame.Kind.CANCEL, null);
    }

    long sizeBytes() {
        return Frame.HEADER_BYTES + payloadBytes;
    }

    boolean isTooLarge() {
        return payloadBytes > Frame.MAX_PAYLOAD_BYTES;
    }

    /** Whether any byte has been taken, after which the rest must follow. */
    boolean isStarted() {
        return header.position() > 0;
    }

    /** Moves as much as fits, and returns whether that was all. */
    boolean drainTo(ByteBuffer target) {
        for (ByteBuffer piece = pieces.peek(); piece != null; piece = pieces.peek()) {
            int count = Math.min(piece.remaining(), target.remaining());
            target.put(piece.slice(piece.position(), count));
            piece.position(piece.position() + count);
            if (piece.hasRemaining()) {
                return false;
            }
            pieces.remove();
        }
        return true;
    }

    private final class Collector extends OutputStream {
        @Override
        public void write(int oneByte) {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            boolean shared = length >= SHARED_ARRAY_BYTES && length == bytes.length;
            pieces.add(ByteBuffer.wrap(shared ? bytes : Arrays.copyOfRange(bytes, offset, offset + length)));
            payloadBytes += length;
        }
    }
}
