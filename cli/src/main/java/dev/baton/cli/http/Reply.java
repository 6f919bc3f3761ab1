package dev.baton.cli.http;

import dev.baton.cli.exit.Failure;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** A whole HTTP response. */
public record Reply(int status, String body) {
    private static final int QUOTED_CHARS = 200;

    public boolean succeeded() {
        return status / 100 == 2;
    }

    /** Returns this reply, or ends the command with its problem. */
    public Reply orFail() {
        if (!succeeded()) {
            throw Failure.of(problem());
        }
        return this;
    }

    public JsonNode json() {
        try {
            return JsonMapper.shared().readTree(body);
        } catch (JacksonException notJson) {
            throw Failure.of(foreign());
        }
    }

    /** Whether the same request may succeed later. A proxy says so by its status alone. */
    boolean mayPass() {
        return problemFields().path("retryable").asBoolean(false) || status == 429 || (status >= 502 && status <= 504);
    }

    /** The fields of a problem, or none if something else answered. */
    public JsonNode problemFields() {
        try {
            return JsonMapper.shared().readTree(body);
        } catch (JacksonException notJson) {
            return MissingNode.getInstance();
        }
    }

    /** What went wrong, in the server's words. */
    public String problem() {
        JsonNode problem = problemFields();
        if (!problem.path("detail").isString() || !problem.path("code").isString()) {
            return foreign();
        }
        return printable("%s (%d %s)"
                .formatted(
                        problem.path("detail").asString(),
                        status,
                        problem.path("code").asString()));
    }

    public String foreign() {
        return "The answer does not look like a Baton gateway's: HTTP %d %s"
                .formatted(status, printable(body.substring(0, Math.min(body.length(), QUOTED_CHARS))));
    }

    private static String printable(String text) {
        return text.replaceAll("\\p{Cc}", " ");
    }
}
