package dev.baton.support.link;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A node's base URL. An IPv6 host keeps its brackets. */
public record PeerUrl(String host, int port) {
    private static final Pattern FORM = Pattern.compile("http://([\\w.-]+|\\[[\\w:.%]+])(?::(\\d{1,5}))?/?");

    /** Throws an {@link IllegalArgumentException} unless the text is {@code http://HOST[:PORT]}. */
    public static PeerUrl parse(String text) {
        // java.net.URI finds no host in a name with an underscore, which container names may have.
        Matcher parts = FORM.matcher(text);
        if (parts.matches()) {
            int port = parts.group(2) == null ? 80 : Integer.parseInt(parts.group(2));
            if (port <= 65_535) {
                return new PeerUrl(parts.group(1), port);
            }
        }
        throw new IllegalArgumentException("it is not of the form http://HOST:PORT");
    }

    String authority() {
        return host + ":" + port;
    }

    @Override
    public String toString() {
        return "http://" + authority();
    }
}
