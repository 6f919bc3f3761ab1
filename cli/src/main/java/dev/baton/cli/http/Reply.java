package dev.baton.cli.http;

import dev.baton.cli.exit.Failure;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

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

    /** What went wrong, in the server's words. */
    public String problem() {
        try {
            JsonNode problem = JsonMapper.shared().readTree(body);
            if (problem.path("detail").isString() && problem.path("code").isString()) {
                return "%s (%d %s)"
                        .formatted(
                                printable(problem.path("detail").asString()),
                                status,
                                printable(problem.path("code").asString()));
            }
            return foreign();
        } catch (JacksonException notJson) {
            return foreign();
        }
    }

    private String foreign() {
        return "The answer does not look like a Baton gateway's: HTTP %d %s"
                .formatted(status, printable(body.substring(0, Math.min(body.length(), QUOTED_CHARS))));
    }

    private static String printable(String text) {
        return text.replaceAll("\\p{Cc}", " ");
    }
}
