package dev.baton.support.tokens;

import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jose.util.ResourceRetriever;
import dev.baton.protocol.json.UserText;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An OIDC issuer's signing keys, kept through its outages. Anyone can name an unknown key, and the web server's few
 * threads also carry replication, so only some of them may wait for the issuer, and seldom.
 */
final class IssuerKeys implements JWKSource<SecurityContext> {
    private static final Logger LOG = LoggerFactory.getLogger(IssuerKeys.class);
    private static final Duration PAUSE = Duration.ofSeconds(2);
    private static final int TIMEOUT_MILLIS = 3_000;
    private static final int MAX_DOCUMENT_BYTES = 1 << 20;
    private static final int MAX_WAITING_REQUESTS = 4;

    private final String issuer;
    private final ResourceRetriever http =
            new DefaultResourceRetriever(TIMEOUT_MILLIS, TIMEOUT_MILLIS, MAX_DOCUMENT_BYTES);
    private final Semaphore waiting = new Semaphore(MAX_WAITING_REQUESTS);
    private volatile JWKSet keys = new JWKSet();
    private volatile boolean failing;
    private long nextFetchNanos = System.nanoTime();

    IssuerKeys(String issuer) {
        this.issuer = issuer;
    }

    @Override
    public List<JWK> get(JWKSelector selector, @Nullable SecurityContext context) throws KeySourceException {
        List<JWK> found = selector.select(keys);
        if (!found.isEmpty()) {
            return found;
        }
        if (!waiting.tryAcquire()) {
            throw new KeySourceException("Other requests wait for the issuer already");
        }
        try {
            refresh();
        } finally {
            waiting.release();
        }
        found = selector.select(keys);
        if (found.isEmpty() && failing) {
            throw new KeySourceException("The issuer does not answer");
        }
        return found;
    }

    synchronized void refresh() {
        if (System.nanoTime() - nextFetchNanos < 0) {
            return;
        }
        try {
            keys = fetch();
            if (failing) {
                LOG.info("Fetched the keys of {}", issuer);
            }
            failing = false;
        } catch (IOException | ParseException | RuntimeException failure) {
            if (!failing) {
                LOG.warn("Cannot fetch the keys of {}: {}", issuer, failure.toString());
            }
            failing = true;
        }
        nextFetchNanos = System.nanoTime() + PAUSE.toNanos();
    }

    private JWKSet fetch() throws IOException, ParseException {
        Map<String, Object> about =
                JSONObjectUtils.parse(read(issuer.replaceFirst("/$", "") + "/.well-known/openid-configuration"));
        if (!issuer.equals(about.get("issuer"))) {
            throw new IOException("it calls itself " + UserText.quote(String.valueOf(about.get("issuer"))));
        }
        if (!(about.get("jwks_uri") instanceof String url
                && (url.startsWith("https://") || url.startsWith(scheme())))) {
            throw new IOException("its jwks_uri is missing, or less secure than its own address");
        }
        return JWKSet.parse(read(url));
    }

    private String scheme() {
        return URI.create(issuer).getScheme() + "://";
    }

    private String read(String url) throws IOException {
        return http.retrieveResource(URI.create(url).toURL()).getContent();
    }
}
