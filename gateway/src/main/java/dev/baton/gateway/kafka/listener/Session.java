package dev.baton.gateway.kafka.listener;

import static java.util.Objects.requireNonNull;

import dev.baton.protocol.error.Problem;
import dev.baton.protocol.error.Result;
import dev.baton.support.access.Caller;
import dev.baton.support.tokens.Grant;
import dev.baton.support.tokens.Tokens;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Who is on a connection, for as long as their token holds. Used on the connection's thread. */
final class Session {
    /** What SASL expects next. */
    enum Stage {
        HANDSHAKE,
        PASSWORD,
        BARE_PASSWORD,
        NOTHING
    }

    private static final int MAX_SOFTWARE_CHARS = 200;

    private record Login(String token, Grant grant) {}

    private final @Nullable Tokens tokens;
    private final Executor checker;
    private final Executor home;
    private Stage stage = Stage.HANDSHAKE;
    private @Nullable Login login;
    private boolean checking;
    private String software = "";

    /**
     * Without tokens, authentication is off and any password passes, as any header does over HTTP.
     *
     * @param checker checks tokens, which may wait for an issuer's keys
     */
    Session(@Nullable Tokens tokens, Executor checker, Executor home) {
        this.tokens = tokens;
        this.checker = checker;
        this.home = home;
    }

    Stage stage() {
        return stage;
    }

    void expect(Stage next) {
        stage = next;
    }

    String software() {
        return software;
    }

    void introduce(String name, String version) {
        String both = name + " " + version;
        software = both.substring(0, Math.min(both.length(), MAX_SOFTWARE_CHARS));
    }

    boolean isAuthenticated() {
        return tokens == null || login != null;
    }

    Caller caller() {
        return tokens == null ? Caller.ANYONE : requireNonNull(login).grant().caller();
    }

    /** Counts one request against the token's rate, or says that it must wait. */
    boolean admit() {
        return login == null || Result.of(login.grant()::admit) instanceof Result.Ok;
    }

    void logIn(String token, Runnable accepted, Consumer<Problem> refused) {
        stage = Stage.NOTHING;
        Tokens known = tokens;
        if (known == null) {
            accepted.run();
            return;
        }
        checking = true;
        checker.execute(() -> {
            Result<Grant> checked = Result.of(() -> known.grant(token));
            home.execute(() -> {
                checking = false;
                checked.match(
                        grant -> {
                            login = new Login(token, grant);
                            accepted.run();
                        },
                        refused);
            });
        });
    }

    /** Takes up the token's present rights and rate, or reports that it has ended. */
    void recheck(Runnable ended) {
        if (login != null && !checking) {
            logIn(login.token(), () -> {}, problem -> ended.run());
        }
    }
}
