package dev.baton.system.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@OnSharedCluster
class StreamsIT {
    @RegisterExtension
    static final RealCluster cluster = RealCluster.shared();

    private static final String ORDERS = "/v1/topics/orders/records";
    private static final String EVENTS = "text/event-stream";
    private static final String LINES = "application/x-ndjson";

    private final List<HttpURLConnection> connections = new ArrayList<>();

    @AfterEach
    void hangUp() {
        connections.forEach(HttpURLConnection::disconnect);
    }

    @Test
    void aStreamOutlivesItsLeaderResumesElsewhereAndEndsWithItsTopic() throws IOException {
        var topic = cluster.createTopic("orders", 3, 3);
        BufferedReader stream = open("gateway-2", ORDERS + "?from=latest", EVENTS, "");
        String start = field(stream, "id");
        write(0, 6);
        List<Integer> values = new ArrayList<>(valuesOf(stream, 6));

        cluster.node("kill", "broker-1");
        write(6, 12);
        values.addAll(valuesOf(stream, 6));
        assertThat(values)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 12).boxed().toList());

        BufferedReader again = open("gateway-1", ORDERS + "?from=latest", EVENTS, start);
        assertThat(valuesOf(again, 12)).containsExactlyInAnyOrderElementsOf(values);

        cluster.rejoin("broker-1", topic);
        cluster.call("gateway-1", gateway -> gateway.delete("/v1/topics/orders"))
                .orFail();
        assertThat(field(stream, "event")).isEqualTo("problem");
        assertThat(field(stream, "data")).contains("unknown_topic");
        assertThat(stream.lines()).allMatch(String::isEmpty);
    }

    @Test
    void readersThatStallOnMoreThanTheGatewayHasMemoryForHoldUpNobodyAndLoseNothing() throws IOException {
        cluster.createTopic("orders", 2, 1);
        String large = "0123456789".repeat(100_000);
        for (int n = 0; n < 12; n++) {
            cluster.post("gateway-1", ORDERS, "{\"value\": \"" + large + "\"}").orFail();
        }
        List<BufferedReader> stalled = new ArrayList<>();
        for (int n = 0; n < 20; n++) {
            stalled.add(open("gateway-1", ORDERS + "?max_bytes=16000000", LINES, ""));
        }

        cluster.post("gateway-1", ORDERS, "{\"value\": \"" + large + "\"}").orFail();
        assertThat(cluster.get("gateway-1", ORDERS).orFail().json().get("records"))
                .isNotEmpty();

        for (int n = 0; n < 13; n++) {
            JsonNode record = JsonMapper.shared().readTree(stalled.get(0).readLine());
            assertThat(record.get("value").asString().equals(large))
                    .as("record %d is whole", n)
                    .isTrue();
        }
    }

    private static void write(int from, int to) {
        String records = IntStream.range(from, to)
                .mapToObj(n -> "{\"partition\": " + n % 3 + ", \"value\": " + n + "}")
                .collect(Collectors.joining());
        cluster.post("gateway-1", ORDERS, records).orFail();
    }

    private BufferedReader open(String node, String path, String accept, String lastEventId) throws IOException {
        var connection =
                (HttpURLConnection) cluster.url(node).resolve(path).toURL().openConnection();
        connections.add(connection);
        connection.setReadTimeout(60_000);
        connection.setRequestProperty("Accept", accept);
        connection.setRequestProperty("Last-Event-ID", lastEventId);
        assertThat(connection.getContentType()).startsWith(accept);
        return new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
    }

    private static List<Integer> valuesOf(BufferedReader stream, int count) throws IOException {
        List<Integer> values = new ArrayList<>();
        while (values.size() < count) {
            values.add(JsonMapper.shared()
                    .readTree(field(stream, "data"))
                    .get("value")
                    .asInt());
        }
        return values;
    }

    /** Gives up after a minute of heartbeats. */
    private static String field(BufferedReader stream, String name) {
        return stream.lines()
                .limit(30)
                .filter(line -> line.startsWith(name + ": "))
                .findFirst()
                .orElseThrow()
                .substring(name.length() + 2);
    }
}
