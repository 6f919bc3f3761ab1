package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.baton.cli.http.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;

/** A gateway on loopback with one topic, which writes each idempotency key once. */
final class OneTopic implements AutoCloseable {
    /** What befalls a write. Without a reply, the connection is closed. */
    record Fate(boolean written, Optional<Reply> reply) {
        static final Fate WRITTEN = new Fate(true, Optional.of(new Reply(200, "{}")));
        static final Fate REPLY_LOST = new Fate(true, Optional.empty());

        static Fate refused(int status, String problem) {
            return new Fate(false, Optional.of(new Reply(status, problem)));
        }
    }

    final List<String> records = new CopyOnWriteArrayList<>();
    volatile Reply description = described("first", 1);
    /** By the number of the write, from 1. */
    volatile IntFunction<Fate> fates = number -> Fate.WRITTEN;

    private final Map<String, String> bodies = new HashMap<>();
    private final HttpServer server;
    private int writes;

    OneTopic() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                Optional<Reply> reply =
                        exchange.getRequestMethod().equals("GET") ? Optional.of(description) : write(exchange);
                if (reply.isPresent()) {
                    exchange.sendResponseHeaders(reply.get().status(), 0);
                    exchange.getResponseBody().write(reply.get().body().getBytes(UTF_8));
                }
            }
        });
        server.start();
    }

    static Reply described(String id, int partitions) {
        return new Reply(200, "{\"id\":\"%s\",\"partitions\":[0%s]}".formatted(id, ",0".repeat(partitions - 1)));
    }

    private Optional<Reply> write(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        Fate fate = fates.apply(++writes);
        if (fate.written()) {
            String earlier = bodies.putIfAbsent(exchange.getRequestHeaders().getFirst("Idempotency-Key"), body);
            if (earlier == null) {
                records.addAll(body.lines().toList());
            } else if (!earlier.equals(body)) {
                return Optional.of(new Reply(422, "{\"code\":\"idempotency_key_reused\",\"detail\":\"Reused.\"}"));
            }
        }
        return fate.reply();
    }

    URI url() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
