package dev.baton.gateway.groups;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.protocol.error.Result;
import dev.baton.protocol.json.UserText;
import dev.baton.protocol.metadata.Topic;
import java.util.regex.Pattern;

/** Checks the names of groups and members. Each check returns the name, or throws an {@code invalid_request} problem. */
public final class GroupNames {
    private static final int MAX_MEMBER_BYTES = 249;

    /** A member's name must fit in the path that removes it, and in one line of a log. */
    private static final Pattern MEMBER = Pattern.compile("(?!\\.\\.?$)[^\\p{C}\\p{Zl}\\p{Zp}/\\\\%;]+");

    private GroupNames() {}

    public static String group(String name) {
        if (Result.of(() -> Topic.checkName(name)) instanceof Result.Failed) {
            throw UserText.invalid("A group's name has 1 to 249 of the characters A-Z, a-z, 0-9, '.', '_' and '-'."
                    + " It cannot be '.' or '..', or start with '__'.");
        }
        return name;
    }

    static String member(String name) {
        if (name.getBytes(UTF_8).length > MAX_MEMBER_BYTES
                || !MEMBER.matcher(name).matches()) {
            throw UserText.invalid("A member's name has 1 to " + MAX_MEMBER_BYTES + " bytes of printable text, without"
                    + " '/', '\\', '%' or ';', and is not '.' or '..'. Use one such as worker-1.");
        }
        return name;
    }
}
