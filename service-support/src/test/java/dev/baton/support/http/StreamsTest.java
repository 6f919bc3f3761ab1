package dev.baton.support.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.runtime.ByteBudget;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamsTest extends OnJetty {
    private static final String EVENTS = "text/event-stream";
    private static final String LINES = "application/x-ndjson";

    private final List<HttpURLConnection> connections = new ArrayList<>();

    @BeforeEach
    void readsWait() {
        api.waitsForRecords = true;
    }

    /** A server learns of a hang-up by writing, and records are quicker than heartbeats. */
    @AfterEach
    void hangUp() {
        connections.forEach(HttpURLConnection::disconnect);
        awaitUntil(() -> {
            post(TOPIC, "{\"value\": 0}");
            return api.waitingReads.isEmpty();
        });
    }

    private BufferedReader read(String query, String accept, String lastEventId) throws IOException {
        var connection = (HttpURLConnection) URI.create("http://127.0.0.1:" + port + PARTITION + query)
                .toURL()
                .openConnection();
        connections.add(connection);
        connection.setReadTimeout(30_000);
        connection.setRequestProperty("Accept", accept + ", */*");
        connection.setRequestProperty("Last-Event-ID", lastEventId);
        assertThat(connection.getContentType()).startsWith(accept);
        return new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
    }

    @Test
    void eventsStartWithAnIdAndEachResumesAfterItsRecord() throws IOException {
        post(TOPIC, "{\"value\": 0} {\"value\": 1}").ok();
        BufferedReader stream = read("?from=0", EVENTS, "1");
        post(TOPIC, "{\"value\": 2}").ok();

        assertThat(stream.lines().limit(8).collect(Collectors.joining("|")))
                .matches(
                        "id: 1\\|\\|id: 2\\|data: \\{[^|]*\"value\":1,[^|]*\\|\\|id: 3\\|data: \\{[^|]*\"value\":2,[^|]*\\|");
    }

    @ParameterizedTest
    @ValueSource(strings = {EVENTS, LINES})
    void aValueWithLineBreaksStaysOneLineAndKeepsItsNumbers(String accept) throws IOException {
        post(TOPIC, "{\"value\": [12.50,\n1e400,\r123456789012345678901234567890,\r\n\r\n\"a\\nb\"]}")
                .ok();

        assertThat(read("", accept, "")
                        .lines()
                        .filter(line -> line.contains("value"))
                        .findFirst()
                        .orElseThrow())
                .contains("[12.50, 1e400, 123456789012345678901234567890,    \"a\\nb\"]")
                .endsWith("}");
    }

    @Test
    void aBadStartGetsItsOwnStatusAndHeadGetsNoStream() throws IOException {
        get(PARTITION + "?from=9", "Accept", EVENTS).problem(416, "offset_out_of_range", "");
        get(PARTITION, "Accept", EVENTS, "Last-Event-ID", "x").problem(400, "invalid_request", "Last-Event-ID");
        get(PARTITION, "Accept", EVENTS + ", application/json").ok();
        assertThat(replyOn(open("HEAD " + PARTITION, "Accept: " + EVENTS))).contains("200", EVENTS);
    }

    @Test
    void anIdleStreamHasHeartbeatsAndIsDroppedWhenItsClientHasGone() throws IOException {
        try (Socket socket = open("GET " + PARTITION, "Accept: " + EVENTS)) {
            socket.setSoLinger(true, 0);
            awaitUntil(() -> !api.waitingReads.isEmpty());
        }
        BufferedReader stream = read("", EVENTS, "");

        assertThat(stream.lines().limit(3)).containsExactly("id: 0", "", ":");
        awaitUntil(() -> api.waitingReads.size() == 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"application/json", LINES})
    void aStalledReaderGivesUpItsPageWhenMemoryIsShortAndLaterGetsEveryByte(String accept) throws IOException {
        String value =
                IntStream.range(0, 150_000).mapToObj(Integer::toString).collect(Collectors.joining("\\n", "\"", "\""));
        post(TOPIC, ("{\"encoding\": \"text\", \"value\": " + value + "}").repeat(12))
                .ok();
        awaitUntil(() -> budget.usedBytes() == 0);
        long othersBytes = budget.capacityBytes() / 2;
        try (ByteBudget.Reservation others = budget.open()) {
            assertThat(others.growTo(othersBytes)).isTrue();
            BufferedReader reply = read("", accept, "");
            awaitUntil(() -> budget.usedBytes() < othersBytes + (64 << 10));

            String text = reply.lines().limit(accept.equals(LINES) ? 12 : 1).collect(Collectors.joining());

            assertThat(text.replace(value, "WHOLE").split("WHOLE", -1).length).isEqualTo(13);
            assertThat(api.reads)
                    .as("the first read, and those that fetched the rest again")
                    .hasSizeGreaterThan(1);
        }
    }
}
