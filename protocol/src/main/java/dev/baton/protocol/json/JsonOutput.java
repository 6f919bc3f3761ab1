package dev.baton.protocol.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * JSON that waits to be copied out in chunks. It holds views of the bytes that it was given and encodes them only as
 * room appears, so even a value that grows sixfold when escaped takes no memory of its own.
 */
public final class JsonOutput {
    /** With this much room a chunk always takes something: the longest escape has six bytes. */
    public static final int MIN_CHUNK_BYTES = 6;

    /** Copying this much is cheaper than queueing a view of it. */
    private static final int SHORT_BYTES = 64;

    private static final byte[] HEX = "0123456789abcdef".getBytes(UTF_8);

    private record Piece(Encoding encoding, ByteBuffer rest) {}

    private final Deque<Piece> pieces = new ArrayDeque<>();
    private final StringBuilder literal = new StringBuilder();

    /** Adds text that is JSON already. */
    public JsonOutput literal(String json) {
        literal.append(json);
        return this;
    }

    public JsonOutput number(long number) {
        literal.append(number);
        return this;
    }

    public JsonOutput string(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        boolean plain = bytes.length <= SHORT_BYTES;
        for (int at = 0; plain && at < bytes.length; at++) {
            plain = isPlain(bytes[at]);
        }
        return plain ? literal("\"").literal(text).literal("\"") : value(Encoding.TEXT, ByteBuffer.wrap(bytes));
    }

    /** Adds bytes that the encoding can stand for, or null. */
    JsonOutput value(Encoding encoding, @Nullable ByteBuffer bytes) {
        if (bytes == null) {
            return literal("null");
        }
        String quote = encoding == Encoding.JSON ? "" : "\"";
        literal(quote).queueLiteral();
        pieces.add(new Piece(encoding, bytes.slice()));
        return literal(quote);
    }

    /** Moves as much as fits into the chunk, and returns whether that was all. */
    public boolean drainTo(ByteBuffer chunk) {
        queueLiteral();
        for (Piece piece = pieces.peek(); piece != null; piece = pieces.peek()) {
            ByteBuffer rest = piece.rest();
            switch (piece.encoding()) {
                case JSON -> copy(rest, Math.min(rest.remaining(), chunk.remaining()), chunk);
                case TEXT -> escape(rest, chunk);
                case BASE64 -> encodeBase64(rest, chunk);
            }
            if (rest.hasRemaining()) {
                return false;
            }
            pieces.remove();
        }
        return true;
    }

    private void queueLiteral() {
        if (!literal.isEmpty()) {
            pieces.add(
                    new Piece(Encoding.JSON, ByteBuffer.wrap(literal.toString().getBytes(UTF_8))));
            literal.setLength(0);
        }
    }

    private static void copy(ByteBuffer rest, int length, ByteBuffer chunk) {
        chunk.put(chunk.position(), rest, rest.position(), length).position(chunk.position() + length);
        rest.position(rest.position() + length);
    }

    private static void escape(ByteBuffer rest, ByteBuffer chunk) {
        while (true) {
            int most = Math.min(rest.remaining(), chunk.remaining());
            int plain = 0;
            while (plain < most && isPlain(rest.get(rest.position() + plain))) {
                plain++;
            }
            copy(rest, plain, chunk);
            if (!rest.hasRemaining() || chunk.remaining() < MIN_CHUNK_BYTES) {
                return;
            }
            byte special = rest.get();
            int shortForm = "\"\\\n\r\t".indexOf(special);
            chunk.put((byte) '\\');
            if (shortForm >= 0) {
                chunk.put((byte) "\"\\nrt".charAt(shortForm));
            } else {
                chunk.put((byte) 'u')
                        .put(HEX[0])
                        .put(HEX[0])
                        .put(HEX[special >> 4])
                        .put(HEX[special & 0xF]);
            }
        }
    }

    private static boolean isPlain(byte character) {
        return (character & 0xFF) >= ' ' && character != '"' && character != '\\';
    }

    /** Takes whole groups of three bytes until the last, so that padding comes only at the end. */
    private static void encodeBase64(ByteBuffer rest, ByteBuffer chunk) {
        int length = Math.min(rest.remaining(), chunk.remaining() / 4 * 3);
        chunk.put(Base64.getEncoder().encode(rest.slice(rest.position(), length)));
        rest.position(rest.position() + length);
    }
}
