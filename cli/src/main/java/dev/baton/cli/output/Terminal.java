package dev.baton.cli.output;

import java.util.regex.Pattern;

/** Which streams are terminals, and how users' text is kept from steering one. */
public final class Terminal {
    /** Control characters, line separators, and the marks that reverse the direction of what follows. */
    private static final Pattern HARMFUL =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");

    private Terminal() {}

    public static boolean givesInput() {
        return isAttachedTo("0");
    }

    public static boolean showsOutput() {
        return isAttachedTo("1");
    }

    public static boolean showsErrors() {
        return isAttachedTo("2");
    }

    /** The launcher lists the descriptors that are terminals, since Java cannot tell for each by itself. */
    private static boolean isAttachedTo(String descriptor) {
        return System.getProperty("baton.terminals", "").contains(descriptor);
    }

    /** Spells what a terminal would act on as JSON's escapes do, so the result is one line. */
    public static String harmless(String text) {
        return HARMFUL.matcher(text)
                .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
    }
}
