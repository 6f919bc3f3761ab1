package dev.baton.protocol.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;

/** Decides what counts as UTF-8 and as JSON, alike for writing and for reading. Serves one request. */
final class JsonScanner {
    static final int MAX_DEPTH = 500;

    private static final long HIGH_BITS = 0x8080808080808080L;

    /** Depth is counted from the value, not the body, so that what was taken in one body form is taken in all. */
    private static final StreamReadConstraints UNLIMITED = StreamReadConstraints.builder()
            .maxNestingDepth(Integer.MAX_VALUE)
            .maxNumberLength(Integer.MAX_VALUE)
            .maxNameLength(Integer.MAX_VALUE)
            .build();

    /** A factory remembers the field names that it has seen, so a shared one would let users' values fill the heap. */
    private final JsonFactory factory = JsonFactory.builder()
            .disable(TokenStreamFactory.Feature.CHARSET_DETECTION)
            .disable(TokenStreamFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(UNLIMITED)
            .recyclerPool(JsonRecyclerPools.sharedBoundedPool())
            .build();

    private final CharsetDecoder utf8 = UTF_8.newDecoder();
    private final CharBuffer discarded = CharBuffer.allocate(1024);

    JsonParser parser(ByteBuffer json) {
        return factory.createParser(
                ObjectReadContext.empty(), json.array(), json.arrayOffset() + json.position(), json.remaining());
    }

    /** How many bytes at the start are UTF-8. Jackson alone lets overlong forms and surrogates pass. */
    int utf8Length(ByteBuffer bytes) {
        ByteBuffer rest = bytes.duplicate();
        // The decoder copies what it checks, which was a third of the gateway's work. ASCII needs no decoding.
        int at = rest.position();
        while (at <= rest.limit() - Long.BYTES && (rest.getLong(at) & HIGH_BITS) == 0) {
            at += Long.BYTES;
        }
        rest.position(at);
        CoderResult result;
        utf8.reset();
        do {
            result = utf8.decode(rest, discarded.clear(), true);
        } while (result.isOverflow());
        return rest.position() - bytes.position();
    }

    boolean isUtf8(ByteBuffer bytes) {
        return utf8Length(bytes) == bytes.remaining();
    }

    /** The most readable encoding that keeps these bytes. */
    Encoding detect(ByteBuffer bytes) {
        if (!isUtf8(bytes)) {
            return Encoding.BASE64;
        }
        return isJsonValue(bytes) ? Encoding.JSON : Encoding.TEXT;
    }

    /** Moves the parser to the last token of the value at which it stands, without decoding strings. */
    static void skipValue(JsonParser parser) {
        int depth = parser.currentToken().isStructStart() ? 1 : 0;
        while (depth > 0) {
            JsonToken token = parser.nextToken();
            if (token.isStructEnd()) {
                depth--;
            } else if (token.isStructStart() && ++depth > MAX_DEPTH) {
                throw new StreamReadException(parser, "A value may be nested " + MAX_DEPTH + " levels deep at most");
            }
        }
    }

    private boolean isJsonValue(ByteBuffer text) {
        // Spares most plain text the cost of an exception. Null is left out: as a value it would mean that there is
        // none.
        if (!text.hasRemaining() || "{[\"-0123456789tf \t\r\n".indexOf(text.get(text.position())) < 0) {
            return false;
        }
        try (JsonParser parser = parser(text)) {
            JsonToken first = parser.nextToken();
            if (first == null || first == JsonToken.VALUE_NULL) {
                return false;
            }
            skipValue(parser);
            return parser.nextToken() == null;
        } catch (JacksonException notJson) {
            return false;
        }
    }
}
