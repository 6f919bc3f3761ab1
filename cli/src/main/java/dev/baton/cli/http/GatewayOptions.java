package dev.baton.cli.http;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.output.Output;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.function.Function;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that calls a gateway. */
public final class GatewayOptions {
    private static final String LOCAL = "http://127.0.0.1:8080";
    private static final int MAX_PORT = 65_535;

    @Option(names = "--url", paramLabel = "URL", description = "A gateway. Default: BATON_URL, or " + LOCAL)
    String url = System.getenv().getOrDefault("BATON_URL", LOCAL);

    @Mixin
    Output output = new Output();

    public Output output() {
        return output;
    }

    public boolean json() {
        return output.json();
    }

    /** Makes one call, which must succeed. */
    public Reply call(Function<Connection, Reply> request) {
        try (Connection connection = connect()) {
            return request.apply(connection).orFail();
        }
    }

    public Connection connect() {
        try {
            URI parsed = new URI(url.replaceAll("/+$", ""));
            boolean http = "http".equals(parsed.getScheme()) || "https".equals(parsed.getScheme());
            if (!http || parsed.getHost() == null || parsed.getPort() > MAX_PORT || parsed.getRawQuery() != null) {
                throw notAUrl();
            }
            return new Connection(parsed);
        } catch (URISyntaxException malformed) {
            throw notAUrl();
        }
    }

    private Failure notAUrl() {
        return Failure.usage("'%s' is not a gateway's URL. Give --url or BATON_URL one like %s.".formatted(url, LOCAL));
    }
}
