package dev.baton.cli.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Optional;
import java.util.function.Function;

/** A server on loopback that answers one request at a time, as a test tells it to. */
public final class FakeGateway implements AutoCloseable {
    public record Request(String method, String target, String accept, String body) {}

    private final HttpServer server;

    /** @param answers gives nothing to close the connection without an answer */
    public FakeGateway(Function<Request, Optional<Reply>> answers) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                Optional<Reply> reply = answers.apply(read(exchange));
                if (reply.isPresent()) {
                    exchange.sendResponseHeaders(reply.get().status(), 0);
                    exchange.getResponseBody().write(reply.get().body().getBytes(UTF_8));
                }
            }
        });
        server.start();
    }

    private static Request read(HttpExchange exchange) throws IOException {
        return new Request(
                exchange.getRequestMethod(),
                exchange.getRequestURI().toString(),
                exchange.getRequestHeaders().getFirst("Accept"),
                new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    }

    public URI url() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
