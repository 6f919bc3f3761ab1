package dev.baton.gateway.kafka.listener;

/** The connection cannot go on. The message says why, and holds none of the client's text. */
final class BadFrameException extends RuntimeException {
    private static final long serialVersionUID = 1;

    BadFrameException(String reason) {
        super(reason, null, false, false);
    }
}
