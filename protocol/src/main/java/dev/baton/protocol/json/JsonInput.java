package dev.baton.protocol.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.error.Problem;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamLocation;

/** A cursor over a request's JSON. Each step consumes one whole value, and nothing builds a tree. */
public final class JsonInput {
    private static final ByteBuffer BYTE_ORDER_MARK = ByteBuffer.wrap("\uFEFF".getBytes(UTF_8));
    private static final short GZIP_MAGIC = 0x1f8b;
    /** The tail of a parser's message, where it speaks of its own settings. */
    private static final Pattern PARSER_ADVICE = Pattern.compile(
            "(?s)( \\((start marker|for \\w+ starting|not recognized|consider enabling)|[:;.] [Ee]nable `).*");

    private final ByteBuffer body;
    private final JsonScanner scanner = new JsonScanner();
    private final JsonParser parser;

    private JsonInput(ByteBuffer body) {
        this.body = body;
        this.parser = scanner.parser(body);
    }

    /**
     * Runs the reader with the cursor at the first value of a body that lies in an array.
     *
     * @throws ProblemException with the line and column, if the body is not JSON in UTF-8
     */
    public static <T> T read(ByteBuffer body, Function<JsonInput, T> reader) {
        var input = new JsonInput(withoutByteOrderMark(body));
        try (JsonParser parser = input.parser) {
            input.checkUtf8();
            parser.nextToken();
            return reader.apply(input);
        } catch (JacksonException malformed) {
            TokenStreamLocation location = malformed.getLocation();
            String reason =
                    PARSER_ADVICE.matcher(malformed.getOriginalMessage()).replaceFirst("");
            throw input.locate(
                            ErrorCode.INVALID_REQUEST.because(reason + "."),
                            "Cannot read the JSON",
                            location == null ? 0 : (int) location.getByteOffset())
                    .exception();
        }
    }

    public boolean atEnd() {
        return parser.currentToken() == null;
    }

    public boolean atObject() {
        return parser.currentToken() == JsonToken.START_OBJECT;
    }

    public boolean atArray() {
        return parser.currentToken() == JsonToken.START_ARRAY;
    }

    public boolean atNull() {
        return parser.currentToken() == JsonToken.VALUE_NULL;
    }

    /** Consumes the object at the cursor, and refuses a repeated name. The reader consumes each field's value. */
    public void forEachField(Consumer<String> reader) {
        Set<String> seen = new HashSet<>();
        parser.nextToken();
        while (parser.currentToken() != JsonToken.END_OBJECT) {
            String name = parser.currentName();
            if (!seen.add(name)) {
                throw UserText.invalid("The field " + UserText.quote(name) + " appears twice. Send it once.");
            }
            parser.nextToken();
            reader.accept(name);
        }
        parser.nextToken();
    }

    /** Consumes the array at the cursor. The reader consumes one element each time. */
    public void forEachElement(Runnable reader) {
        parser.nextToken();
        while (parser.currentToken() != JsonToken.END_ARRAY) {
            reader.run();
        }
        parser.nextToken();
    }

    /** Consumes the value at the cursor, and returns it as the bytes that were sent. */
    public JsonSlice take() {
        JsonToken first = parser.currentToken();
        int start = offset();
        JsonScanner.skipValue(parser);
        // Asking the parser where a string ends would make it decode the string. So step back from the next token.
        parser.nextToken();
        int end = offset();
        while (isSeparator(body.get(end - 1))) {
            end--;
        }
        return new JsonSlice(first, body.slice(start, end - start), scanner);
    }

    JsonScanner scanner() {
        return scanner;
    }

    /** Where in the body the cursor stands. */
    int offset() {
        return atEnd() ? body.limit() : (int) parser.currentTokenLocation().getByteOffset();
    }

    /** Adds the line and column of an offset to a problem. */
    Problem locate(Problem problem, String subject, int offset) {
        int line = 1;
        int column = 1;
        for (int i = 0; i < Math.min(offset, body.limit()); i++) {
            if (body.get(i) == '\n') {
                line++;
                column = 1;
            } else if ((body.get(i) & 0xC0) != 0x80) {
                column++;
            }
        }
        String detail = subject + " (line " + line + ", column " + column + "): " + problem.detail();
        return new Problem(problem.code(), detail, problem.facts())
                .with("line", line)
                .with("column", column);
    }

    /** A view of the rest of the body, from position zero. */
    static ByteBuffer withoutByteOrderMark(ByteBuffer body) {
        int mark = BYTE_ORDER_MARK.remaining();
        int skipped =
                body.remaining() >= mark && body.slice(body.position(), mark).equals(BYTE_ORDER_MARK) ? mark : 0;
        return body.slice(body.position() + skipped, body.remaining() - skipped);
    }

    /** Refuses a body whose first bytes show that it is not the text that its sender takes it for. */
    static void refuseForeignText(ByteBuffer body) {
        if (body.limit() >= 2 && body.getShort(0) == GZIP_MAGIC) {
            throw UserText.invalid("The body is compressed. Send it with the header Content-Encoding: gzip.");
        }
        if (body.limit() >= 2 && (body.get(0) == 0 || body.get(1) == 0 || isUtf16Mark(body.getChar(0)))) {
            throw UserText.invalid("The body looks like UTF-16 or UTF-32. Send it as UTF-8.");
        }
    }

    private void checkUtf8() {
        refuseForeignText(body);
        int valid = scanner.utf8Length(body);
        if (valid < body.limit()) {
            Problem problem = ErrorCode.INVALID_REQUEST.because(
                    "Convert text to UTF-8, and send binary values with \"encoding\": \"base64\".");
            throw locate(problem, "The body is not UTF-8", valid).exception();
        }
    }

    private static boolean isUtf16Mark(char first) {
        return first == 0xFEFF || first == 0xFFFE;
    }

    private static boolean isSeparator(byte character) {
        return character == ',' || character == ' ' || character == '\n' || character == '\r' || character == '\t';
    }
}
