package dev.baton.cli.input;

import dev.baton.cli.exit.Patience;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.time.Duration;

/**
 * Input as characters, without a byte order mark and with every line ending in LF. Unlike the JDK's reader, it gives all
 * that comes before a bad byte, so the error can name the line and the rows before it are not lost.
 */
final class Text extends Reader {
    /** The most that any topic takes in a record, and what a parser reads ahead. */
    private static final int MAX_ROW_CHARS = 9 << 20;

    private static final Duration MOMENT = Duration.ofMillis(50);
    private static final int BUFFER = 1 << 16;

    private final InputStream in;
    private final CharsetDecoder decoder;
    private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER).flip();
    private final CharBuffer decoded = CharBuffer.allocate(BUFFER).flip();
    private CharBuffer pushedBack = CharBuffer.allocate(0);
    private boolean ended;
    private boolean begun;
    private boolean afterCarriageReturn;
    private long line = 1;
    private long rowLine = 1;
    private long rowChars;

    Text(InputStream in, Charset charset) {
        this.in = in;
        this.decoder = charset.newDecoder();
    }

    /** Says that nothing before this line is held any more. A row that never ends would fill the heap. */
    void beginRow(long atLine) {
        rowLine = atLine;
        rowChars = 0;
    }

    /** Has the next reads give this again. */
    void pushBack(String read) {
        pushedBack = CharBuffer.wrap(read);
    }

    /** Whether there is more to read, or will be in a moment. */
    boolean arrivesSoon() {
        int restOfLineEnd = afterCarriageReturn && decoded.hasRemaining() && decoded.charAt(0) == '\n' ? 1 : 0;
        return Patience.await(MOMENT, MOMENT.dividedBy(10), () -> {
            try {
                return decoded.remaining() > restOfLineEnd || in.available() > 0;
            } catch (IOException leftToTheNextRead) {
                return true;
            }
        });
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (pushedBack.hasRemaining()) {
            int count = Math.min(length, pushedBack.remaining());
            pushedBack.get(into, offset, count);
            return count;
        }
        if (rowChars > MAX_ROW_CHARS) {
            throw BadInput.at(
                    rowLine,
                    "what starts here is longer than 8 MiB, the most that a record can be. "
                            + "Look for a quote that is not closed, and check --format.");
        }
        int count = 0;
        while (count == 0) {
            if (!decoded.hasRemaining() && !decode()) {
                return -1;
            }
            count = copy(into, offset, length);
        }
        rowChars += count;
        return count;
    }

    private int copy(char[] into, int offset, int length) {
        char[] from = decoded.array();
        int at = decoded.position();
        int end = Math.min(decoded.limit(), at + length);
        int to = offset;
        for (; at < end && from[at] != 0; at++) {
            char next = from[at];
            if (next != '\n' && next != '\r') {
                into[to++] = next;
            } else if (next == '\r' || !afterCarriageReturn) {
                into[to++] = '\n';
                line++;
            }
            afterCarriageReturn = next == '\r';
        }
        if (at == decoded.position()) {
            throw BadInput.at(line, "it holds a NUL, as binary files do. If it is UTF-16, give --charset UTF-16LE.");
        }
        decoded.position(at);
        return to - offset;
    }

    /** Returns false at the end. */
    private boolean decode() throws IOException {
        while (!decoded.hasRemaining()) {
            boolean bad = decoder.decode(bytes, decoded.clear(), ended).isError();
            if (decoded.flip().hasRemaining()) {
                decoded.position(!begun && decoded.get(0) == '\uFEFF' ? 1 : 0);
                begun = true;
            } else if (bad) {
                throw BadInput.at(
                        line,
                        "the byte 0x%02X is not %s. Name the input's encoding with --charset, such as windows-1252 or UTF-16."
                                .formatted(bytes.get(bytes.position()), decoder.charset()));
            } else if (ended) {
                return false;
            } else {
                int count = in.read(bytes.compact().array(), bytes.position(), bytes.remaining());
                ended = count < 0;
                bytes.position(bytes.position() + Math.max(0, count)).flip();
            }
        }
        return true;
    }

    /** The stream is its opener's to close. */
    @Override
    public void close() {}
}
