package dev.baton.cli.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.cli.exit.Failure;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.io.CloseMode;
import org.jspecify.annotations.Nullable;

/** One keep-alive connection, for one thread. It never retries, so every failure shows as a {@link Failure}. */
public final class Connection implements AutoCloseable {
    /** Longer than the gateway keeps trying, so that its verdict arrives first. */
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(70);
    /** A server may have closed a connection that was idle for longer. */
    private static final Duration MAX_IDLE = Duration.ofSeconds(5);

    private static final String JSON = "application/json";
    private static final HttpRequestExecutor EXECUTOR = new HttpRequestExecutor();

    private final URI url;
    private final Duration timeout;
    private final Credentials credentials;
    private @Nullable DefaultBHttpClientConnection open;
    private long lastUsedNanos;

    public Connection(URI url) {
        this(url, DEFAULT_TIMEOUT);
    }

    public Connection(URI url, Duration timeout) {
        this(url, timeout, Credentials.from(System.getenv()));
    }

    public Connection(URI url, Duration timeout, Credentials credentials) {
        this.credentials = credentials;
        this.url = url;
        this.timeout = timeout;
    }

    public Reply get(String path) {
        return exchange("GET", path, JSON, null);
    }

    public Reply getText(String path) {
        return exchange("GET", path, "text/plain", null);
    }

    public Reply put(String path, String json) {
        return exchange("PUT", path, JSON, json);
    }

    public Reply post(String path, String json) {
        return exchange("POST", path, JSON, json);
    }

    /** Posts JSON that the gateway writes only once, however often it gets this key. */
    public Reply postOnce(String path, byte[] json, String idempotencyKey) {
        ClassicHttpRequest request = request("POST", path, JSON, json);
        request.addHeader("Idempotency-Key", idempotencyKey);
        return exchange(request, path);
    }

    public Reply post(String path, byte[] json) {
        return exchange(request("POST", path, JSON, json), path);
    }

    public Reply patch(String path, String json) {
        return exchange("PATCH", path, JSON, json);
    }

    public Reply delete(String path) {
        return exchange("DELETE", path, JSON, null);
    }

    private Reply exchange(String method, String path, String accept, @Nullable String json) {
        return exchange(request(method, path, accept, json == null ? null : json.getBytes(UTF_8)), path);
    }

    private ClassicHttpRequest request(String method, String path, String accept, byte @Nullable [] json) {
        ClassicHttpRequest request = new BasicClassicHttpRequest(method, null, url.getRawPath() + path);
        request.addHeader("Host", url.getRawAuthority());
        request.addHeader("Accept", accept);
        credentials.authorization().ifPresent(value -> request.addHeader("Authorization", value));
        if (json != null) {
            HttpEntity body = new ByteArrayEntity(json, ContentType.APPLICATION_JSON);
            request.addHeader("Content-Type", JSON);
            request.addHeader("Content-Length", body.getContentLength());
            request.setEntity(body);
        }
        return request;
    }

    private Reply exchange(ClassicHttpRequest request, String path) {
        try {
            return send(request);
        } catch (ConnectException refused) {
            Failure failure = Failure.unreachable("Nothing listens at " + url
                    + ". Start a cluster with 'baton up', or name another with --url or BATON_URL.");
            failure.initCause(refused);
            throw failure;
        } catch (UnknownHostException unknown) {
            throw Failure.unreachable("The host of " + url + " is unknown. Check --url or BATON_URL.");
        } catch (SSLHandshakeException distrusted) {
            close();
            Failure failure =
                    Failure.of("Cannot set up TLS with %s: %s. If its CA is a private one, name it in BATON_CA_FILE."
                            .formatted(url, distrusted.getMessage()));
            failure.initCause(distrusted.getCause());
            throw failure;
        } catch (IOException | HttpException broken) {
            close();
            throw Failure.unreachable(
                    "No answer from %s to %s %s: %s".formatted(url, request.getMethod(), path, broken));
        }
    }

    private Reply send(ClassicHttpRequest request) throws IOException, HttpException {
        if (open == null || System.nanoTime() - lastUsedNanos > MAX_IDLE.toNanos()) {
            close();
            open = connect();
        }
        HttpCoreContext context = HttpCoreContext.create();
        try (ClassicHttpResponse response = EXECUTOR.execute(request, open, context)) {
            HttpEntity entity = response.getEntity();
            String body = entity == null ? "" : new String(EntityUtils.toByteArray(entity), UTF_8);
            lastUsedNanos = System.nanoTime();
            if (!EXECUTOR.keepAlive(request, response, open, context)) {
                close();
            }
            return new Reply(response.getCode(), body);
        }
    }

    private DefaultBHttpClientConnection connect() throws IOException {
        boolean secure = "https".equals(url.getScheme());
        int defaultPort = secure ? 443 : 80;
        int port = url.getPort() < 0 ? defaultPort : url.getPort();
        Socket socket = new Socket();
        try {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout((int) timeout.toMillis());
            socket.connect(new InetSocketAddress(url.getHost(), port), (int) timeout.toMillis());
            DefaultBHttpClientConnection connection = new DefaultBHttpClientConnection(Http1Config.DEFAULT);
            connection.bind(secure ? withTls(socket, port) : socket);
            return connection;
        } catch (IOException failed) {
            socket.close();
            throw failed;
        }
    }

    private Socket withTls(Socket plain, int port) throws IOException {
        SSLSocket socket = (SSLSocket) credentials.tlsSockets().createSocket(plain, url.getHost(), port, true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        return socket;
    }

    @Override
    public void close() {
        if (open != null) {
            open.close(CloseMode.GRACEFUL);
            open = null;
        }
    }
}
