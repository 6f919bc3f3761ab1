package dev.baton.cli.cluster;

import dev.baton.cli.http.Credentials;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** What a plan's {@code baton.auth} and {@code baton.tls} settings mean for the launcher. */
record PlanSecurity(Map<String, String> settings) {
    static final String SECRET = "baton.auth.cluster-secret";
    static final String SECRET_FILE = "baton.auth.cluster-secret-file";

    private static final String TOKENS_FILE = "baton.auth.tokens-file";
    private static final String CERTIFICATE = "baton.tls.certificate";
    private static final String CA = "baton.tls.ca";
    private static final Set<String> FILES = Set.of(TOKENS_FILE, SECRET_FILE, CERTIFICATE, "baton.tls.private-key", CA);

    /** Nodes run in the cluster's folder, not where the user typed the path. */
    static String resolved(String name, String value) {
        return FILES.contains(name) ? Path.of(value).toAbsolutePath().toString() : value;
    }

    boolean usesTls() {
        return settings.containsKey(CERTIFICATE);
    }

    boolean needsTokens() {
        return settings.containsKey(TOKENS_FILE) || settings.containsKey("baton.auth.oidc.issuer-uri");
    }

    /** Whether the launcher must make the nodes a secret, since they have no other way to know each other. */
    boolean lacksSecret() {
        return needsTokens()
                && !settings.containsKey(SECRET_FILE)
                && !Boolean.parseBoolean(settings.get("baton.tls.mutual"))
                && System.getenv("BATON_AUTH_CLUSTER_SECRET") == null;
    }

    /** Enough for the health probes, which take no token. */
    Credentials forProbes() {
        return new Credentials(null, settings.containsKey(CA) ? Path.of(settings.get(CA)) : null);
    }

    /** With the user's own token, from the environment. */
    Credentials forOperator() {
        Map<String, String> environment = new HashMap<>(System.getenv());
        if (settings.containsKey(CA)) {
            environment.put("BATON_CA_FILE", settings.get(CA));
        }
        return Credentials.from(environment);
    }

    /** Whether the launcher can be let in to the API. */
    boolean admitsOperator() {
        return !needsTokens()
                || !System.getenv().getOrDefault("BATON_TOKEN", "").isBlank();
    }

    String curl() {
        return "curl"
                + (settings.containsKey(CA) ? " --cacert '" + settings.get(CA).replace("'", "'\\''") + "'" : "")
                + (needsTokens() ? " --oauth2-bearer \"$BATON_TOKEN\"" : "");
    }
}
