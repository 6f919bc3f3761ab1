package dev.baton.gateway.kafka.wire;

import dev.baton.protocol.error.Problem;
import org.apache.kafka.common.protocol.Errors;

/** Refuses one topic or partition of a request, with Kafka's code. It is an answer, so it has no stack trace. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Details quote clients' text, and a string in a reply has 32 KiB at most. */
    private static final int MAX_DETAIL_CHARS = 2_000;

    private final Errors error;
    private final String detail;

    public Refusal(Errors error, String detail) {
        super(detail, null, false, false);
        this.error = error;
        this.detail = detail.substring(0, Math.min(detail.length(), MAX_DETAIL_CHARS));
    }

    public static Refusal of(Problem problem) {
        return new Refusal(KafkaErrors.of(problem), problem.detail());
    }

    public short code() {
        return error.code();
    }

    public String detail() {
        return detail;
    }
}
