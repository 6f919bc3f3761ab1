package dev.baton.cli.http;

import dev.baton.cli.exit.Failure;
import java.net.URI;
import java.net.URISyntaxException;
import picocli.CommandLine.Option;

/** The options of every command that calls a gateway. */
public final class GatewayOptions {
    private static final String LOCAL = "http://127.0.0.1:8080";
    private static final int MAX_PORT = 65_535;

    @Option(names = "--url", paramLabel = "URL", description = "A gateway. Default: BATON_URL, or " + LOCAL)
    String url = System.getenv().getOrDefault("BATON_URL", LOCAL);

    @Option(names = "--json", description = "Prints the gateway's JSON.")
    boolean json;

    public boolean json() {
        return json;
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
