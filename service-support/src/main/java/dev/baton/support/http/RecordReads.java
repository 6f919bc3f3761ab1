package dev.baton.support.http;

import dev.baton.protocol.batch.RecordBatch;
import dev.baton.protocol.json.ReadEncoding;
import dev.baton.protocol.json.RecordParser;
import dev.baton.protocol.json.RecordWriter;
import dev.baton.protocol.json.UserText;
import dev.baton.protocol.message.Place;
import dev.baton.support.records.Page;
import dev.baton.support.records.ReadRequest;
import dev.baton.support.records.RecordApi;
import java.time.Duration;
import java.util.regex.Pattern;

/** Turns a GET into a read of one partition, and its page into a reply. */
final class RecordReads {
    private static final int DEFAULT_LIMIT = 500;
    private static final int DEFAULT_BYTES = 4 << 20;
    private static final int MAX_BYTES = 16 << 20;
    private static final Duration MAX_WAIT = Duration.ofSeconds(60);
    /** About what a record's JSON has beside its key, value and headers. */
    private static final int FRAME_BYTES = 160;

    private static final Pattern NUMBER = Pattern.compile("-?\\d+");

    private RecordReads() {}

    static void serve(Exchange exchange, RecordApi api, String topic, int partition) {
        if (exchange.accept().takesOnlyStreams()) {
            throw UserText.invalid("Streams are not supported yet. Accept application/json, and poll with 'wait'.");
        }
        Parameters parameters = exchange.parameters();
        ReadEncoding encoding = parameters.choice("encoding", ReadEncoding.AUTO);
        var request = new ReadRequest(
                topic,
                partition,
                place(parameters.text("from", "earliest")),
                parameters.count("limit", DEFAULT_LIMIT, RecordParser.MAX_RECORDS),
                parameters.count("max_bytes", DEFAULT_BYTES, MAX_BYTES),
                parameters.millis("wait", Duration.ZERO, MAX_WAIT),
                parameters.timeoutMillis());
        exchange.<Page>askWhileOpen(
                then -> api.read(request, exchange.memory().reservation(), then),
                page -> reply(page, new RecordWriter(topic, partition, encoding)));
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

    private static Reply reply(Page page, RecordWriter writer) {
        long expectedBytes = FRAME_BYTES * (page.nextOffset() - page.fromOffset())
                + page.batches().stream().mapToLong(RecordBatch::sizeBytes).sum();
        String offsets = ",\"next_offset\":" + page.nextOffset() + ",\"end_offset\":" + page.endOffset();
        return new Reply(200, Reply.JSON, expectedBytes, new RecordList<>("", page.records(), writer::write, offsets));
    }
}
