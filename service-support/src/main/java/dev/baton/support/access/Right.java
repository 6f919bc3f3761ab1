package dev.baton.support.access;

import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Leave to act on the topics or groups whose names start with a prefix, or on everything.
 *
 * @param prefix empty for all names
 */
public record Right(Action action, Scope scope, String prefix) {
    public static final String FORMS = "ACTION:topic:PREFIX, ACTION:group:PREFIX or ACTION:*, where ACTION is read,"
            + " write or admin, and a PREFIX of * alone stands for all names";

    private static final Pattern FORM =
            Pattern.compile("(read|write|admin):(?:\\*|(topic|group):(?:\\*|([A-Za-z0-9._-]{1,249})))");

    /** Admin includes the other two. Write does not include read, so that a producer can be kept from reading. */
    public enum Action {
        READ,
        WRITE,
        ADMIN
    }

    /** A right to the cluster holds for all its topics and groups too. */
    public enum Scope {
        TOPIC,
        GROUP,
        CLUSTER
    }

    public static Optional<Right> parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(new Right(
                Action.valueOf(parts.group(1).toUpperCase(Locale.ROOT)),
                parts.group(2) == null
                        ? Scope.CLUSTER
                        : Scope.valueOf(parts.group(2).toUpperCase(Locale.ROOT)),
                Objects.requireNonNullElse(parts.group(3), "")));
    }

    boolean includes(Right wanted) {
        return (action == wanted.action || action == Action.ADMIN)
                && (scope == wanted.scope || scope == Scope.CLUSTER)
                && wanted.prefix.startsWith(prefix);
    }

    @Override
    public String toString() {
        String target = scope == Scope.CLUSTER ? "*" : scope.name().toLowerCase(Locale.ROOT) + ":" + prefix;
        return action.name().toLowerCase(Locale.ROOT) + ":" + target;
    }
}
