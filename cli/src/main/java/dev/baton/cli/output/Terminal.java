package dev.baton.cli.output;

import java.util.regex.Pattern;

/** Text that came from a user or a server, on its way to a terminal. */
public final class Terminal {
    /** Control characters, line separators, and the marks that reverse the direction of what follows. */
    private static final Pattern HARMFUL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");

    private Terminal() {}

    /** Spells what a terminal would act on as JSON's escapes do, so the result is one line. */
    public static String harmless(String text) {
        return HARMFUL.matcher(text)
                .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
    }
}
