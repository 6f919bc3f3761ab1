package dev.baton.gateway.kafka.listener;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.error.Problem;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.Errors;

/** SASL/PLAIN, with a token as the password. The user name is ignored, since the token says who calls. */
final class Sasl {
    private static final String PLAIN = "PLAIN";

    private Sasl() {}

    static void handshake(SaslHandshakeRequestData request, OpenRequest exchange) {
        var response = new SaslHandshakeResponseData().setMechanisms(List.of(PLAIN));
        if (exchange.session().stage() != Session.Stage.HANDSHAKE) {
            exchange.replyLast(response.setErrorCode(Errors.ILLEGAL_SASL_STATE.code()), "it sent a second handshake.");
        } else if (!request.mechanism().equals(PLAIN)) {
            exchange.replyLast(
                    response.setErrorCode(Errors.UNSUPPORTED_SASL_MECHANISM.code()),
                    "it asked for a SASL mechanism other than PLAIN.");
        } else {
            exchange.session().expect(exchange.version() == 0 ? Session.Stage.BARE_PASSWORD : Session.Stage.PASSWORD);
            exchange.reply(response);
        }
    }

    static void authenticate(SaslAuthenticateRequestData request, OpenRequest exchange) {
        var response = new SaslAuthenticateResponseData().setErrorMessage(null);
        if (exchange.session().stage() != Session.Stage.PASSWORD) {
            exchange.replyLast(
                    response.setErrorCode(Errors.ILLEGAL_SASL_STATE.code()), "it sent a password out of turn.");
            return;
        }
        logIn(request.authBytes(), exchange, () -> exchange.reply(response), problem -> {
            if (problem.code().retryable()) {
                // Clients take a failed authentication as final, and a closed connection as passing.
                exchange.disconnect(problem.detail());
            } else {
                response.setErrorCode(Errors.SASL_AUTHENTICATION_FAILED.code()).setErrorMessage(problem.detail());
                exchange.replyLast(response, "its token was refused.");
            }
        });
    }

    /** After version 0 of the handshake, the password and its answer are frames without a header. */
    static void authenticateBare(byte[] message, OpenRequest exchange) {
        logIn(message, exchange, exchange::replyEmpty, problem -> exchange.disconnect("its token was refused."));
    }

    private static void logIn(byte[] message, OpenRequest exchange, Runnable accepted, Consumer<Problem> refused) {
        String[] parts = new String(message, UTF_8).split("\0", -1);
        if (parts.length != 3 || parts[2].isBlank()) {
            refused.accept(ErrorCode.UNAUTHENTICATED.because("Send a token as the SASL/PLAIN password."));
        } else {
            exchange.session().logIn(parts[2].strip(), accepted, refused);
        }
    }
}
