package dev.baton.support.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.protocol.batch.Header;
import dev.baton.protocol.batch.RecordData;
import dev.baton.protocol.json.RawBody;
import dev.baton.protocol.json.UserText;
import dev.baton.support.records.RecordApi;
import dev.baton.support.records.WriteRequest;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Turns a POST whose body is the value, and whose query is the rest of the record, into a write. */
final class RawWrites {
    private static final String CONTENT_TYPE = "content-type";
    private static final String LINES = "lines";

    private RawWrites() {}

    static void serve(Exchange exchange, RecordApi api, String topic) {
        Parameters query = exchange.parameters();
        Optional<String> contentType = exchange.headers(CONTENT_TYPE).stream().findFirst();
        boolean split = splits(query);
        // The contract's own spelling, "?key=&partition=", names neither.
        String named = query.text("partition", "");
        Integer partition =
                named.isEmpty() ? null : (int) UserText.wholeNumber("partition", named, 0, Integer.MAX_VALUE);
        ByteBuffer key = query.bytes("key").stream()
                .filter(bytes -> bytes.length > 0)
                .map(ByteBuffer::wrap)
                .findFirst()
                .orElse(null);
        var raw = new RawBody(System.currentTimeMillis(), key, headers(query, contentType));
        RecordWrites.serve(exchange, api, topic, RecordWrites::reply, (body, reserveBytes) -> {
            if (split
                    && body.hasRemaining()
                    && contentType.filter(RawWrites::isForm).isPresent()
                    && !RawBody.hasLineBreak(body)) {
                throw UserText.invalid(
                        "The body has a form's content type and no line break. curl -d strips line breaks:"
                                + " use --data-binary. For a single line, end it with a line break or send another content type.");
            }
            List<RecordData> records = split ? raw.lines(body, reserveBytes) : List.of(raw.whole(body));
            return records.stream()
                    .map(record -> new WriteRequest.Entry(partition, record))
                    .toList();
        });
    }

    private static boolean splits(Parameters query) {
        if (!query.text("split", LINES).equals(LINES)) {
            throw UserText.unknown("split", query.text("split", ""), List.of(LINES));
        }
        return !query.text("split", "").isEmpty();
    }

    private static boolean isForm(String contentType) {
        return contentType.toLowerCase(Locale.ROOT).startsWith("application/x-www-form-urlencoded");
    }

    private static List<Header> headers(Parameters query, Optional<String> contentType) {
        List<Header> headers = new ArrayList<>();
        query.bytes("header").forEach(pair -> headers.add(header(pair)));
        if (headers.stream().noneMatch(header -> header.key().equalsIgnoreCase(CONTENT_TYPE))) {
            contentType.ifPresent(type -> headers.add(new Header(CONTENT_TYPE, type.getBytes(ISO_8859_1))));
        }
        return List.copyOf(headers);
    }

    private static Header header(byte[] pair) {
        int colon = new String(pair, ISO_8859_1).indexOf(':');
        if (colon < 1) {
            throw UserText.invalid(
                    "'header' must read name:value, not " + UserText.quote(new String(pair, UTF_8)) + ".");
        }
        int valueAt = colon + 1;
        while (valueAt < pair.length && pair[valueAt] == ' ') {
            valueAt++;
        }
        try {
            String name =
                    UTF_8.newDecoder().decode(ByteBuffer.wrap(pair, 0, colon)).toString();
            return new Header(name, Arrays.copyOfRange(pair, valueAt, pair.length));
        } catch (CharacterCodingException notUtf8) {
            throw UserText.invalid("The name in a 'header' must be UTF-8.");
        }
    }
}
