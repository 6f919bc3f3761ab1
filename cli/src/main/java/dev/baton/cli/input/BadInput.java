package dev.baton.cli.input;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.output.Terminal;

/** Words the refusal of a row. */
public final class BadInput {
    private static final int QUOTED_CHARS = 60;

    private BadInput() {}

    public static Failure at(long line, String cause) {
        return Failure.of("Line " + line + ": " + Terminal.harmless(cause));
    }

    static String quote(String text) {
        return "'" + (text.length() > QUOTED_CHARS ? text.substring(0, QUOTED_CHARS) + "..." : text) + "'";
    }
}
