package dev.baton.support.http;

import dev.baton.protocol.json.ReadEncoding;
import dev.baton.protocol.json.RecordParser;
import dev.baton.protocol.json.UserText;
import dev.baton.protocol.message.Place;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What both read routes take.
 *
 * @param lastEventId empty unless the client resumes a stream
 */
public record ReadOptions(
        Place from, int limit, int maxBytes, long waitMillis, ReadEncoding encoding, Optional<String> lastEventId) {
    private static final int DEFAULT_LIMIT = 500;
    private static final int DEFAULT_BYTES = 4 << 20;
    private static final int MAX_BYTES = 16 << 20;
    private static final Duration MAX_WAIT = Duration.ofSeconds(60);
    private static final Pattern NUMBER = Pattern.compile("-?\\d+");

    public static ReadOptions of(Exchange exchange) {
        Parameters parameters = exchange.parameters();
        return new ReadOptions(
                place(parameters.text("from", "earliest")),
                parameters.count("limit", DEFAULT_LIMIT, RecordParser.MAX_RECORDS),
                parameters.count("max_bytes", DEFAULT_BYTES, MAX_BYTES),
                parameters.millis("wait", Duration.ZERO, MAX_WAIT),
                parameters.choice("encoding", ReadEncoding.AUTO),
                Optional.ofNullable(exchange.request().getHeader("Last-Event-ID"))
                        .filter(id -> !id.isBlank()));
    }

    private static Place place(String from) {
        if (from.equals("earliest")) {
            return new Place.Earliest();
        }
        if (from.equals("latest")) {
            return new Place.Last(0);
        }
        if (NUMBER.matcher(from).matches()) {
            long number = UserText.wholeNumber("from", from, -Long.MAX_VALUE, Long.MAX_VALUE);
            return from.startsWith("-") ? new Place.Last(-number) : new Place.At(number);
        }
        return new Place.Since(UserText.epochMillis(from)
                .orElseThrow(() -> UserText.invalid("'from' must be earliest, latest, an offset, -N for the last N"
                        + " records, or a time such as 2026-12-25T10:00:00Z, not " + UserText.quote(from) + ".")));
    }
}
