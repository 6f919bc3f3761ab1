package dev.baton.benchmarks.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.URI;
import java.util.function.LongConsumer;

/** Reads one partition page by page. Like Kafka's consumer, it finds each value and does not parse it. */
final class PageReader implements Client.Reader {
    private static final String VALUE_START = new String(Values.PREFIX, ISO_8859_1);

    private final HttpConnection connection;
    private final String target;
    private long offset;
    private boolean asked;

    PageReader(URI gateway, String topic, int partition, String parameters, int bufferBytes) throws IOException {
        this.connection = new HttpConnection(gateway, bufferBytes);
        this.target = "/v1/topics/" + topic + "/partitions/" + partition + "/records?" + parameters + "&from=";
    }

    /** Sends the next request, unless it is on its way. */
    void ask() throws IOException {
        if (!asked) {
            connection.send(HttpConnection.head("GET", target + offset, 0));
            asked = true;
        }
    }

    @Override
    public void poll(LongConsumer numbers) throws IOException {
        ask();
        connection.receive();
        asked = false;
        String page = connection.body();
        for (int at = page.indexOf(VALUE_START); at >= 0; at = page.indexOf(VALUE_START, at + 1)) {
            numbers.accept(Values.numberOf(page, at));
            offset++;
        }
    }

    @Override
    public void close() throws IOException {
        connection.close();
    }
}
