package dev.baton.support.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.protocol.json.UserText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request's query. The servlet API's own is no use here: asking it consumes a body that has a form type. */
final class Parameters {
    private static final String TIMEOUT = "timeout";
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration MAX_TIMEOUT = Duration.ofHours(1);
    private static final Pattern DURATION = Pattern.compile("(\\d{1,12}(?:\\.\\d{1,20})?)(ms|s|m|h)");
    private static final Map<String, Long> UNIT_MILLIS = Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L);

    private final Map<String, String> values;
    private final Map<String, List<String>> escaped;
    private final long timeoutMillis;

    private Parameters(Map<String, String> values, Map<String, List<String>> escaped) {
        this.escaped = escaped;
        this.values = values;
        this.timeoutMillis = millis(TIMEOUT, DEFAULT_TIMEOUT, MAX_TIMEOUT);
        if (timeoutMillis == 0) {
            throw UserText.invalid("'timeout' must be more than zero. Leave it out for 30s.");
        }
    }

    static Parameters parse(@Nullable String query, List<String> single, List<String> repeated) {
        List<String> names = Stream.concat(single.stream(), repeated.stream()).toList();
        Map<String, List<String>> escaped = new HashMap<>();
        Map<String, String> values = new HashMap<>();
        for (String pair : query == null ? new String[0] : query.split("&", -1)) {
            if (pair.isEmpty()) {
                continue;
            }
            String[] parts = pair.split("=", 2);
            String name = decode(parts[0]);
            if (!name.equals(TIMEOUT) && !names.contains(name)) {
                throw UserText.unknown(
                        "parameter",
                        name,
                        Stream.concat(names.stream(), Stream.of(TIMEOUT)).toList());
            }
            String value = parts.length == 2 ? parts[1] : "";
            escaped.computeIfAbsent(name, any -> new ArrayList<>()).add(value);
            if (values.put(name, decode(value)) != null && !repeated.contains(name)) {
                throw UserText.invalid("The parameter '" + name + "' appears twice. Send it once.");
            }
        }
        return new Parameters(values, escaped);
    }

    long timeoutMillis() {
        return timeoutMillis;
    }

    String text(String name, String fallback) {
        return values.getOrDefault(name, fallback);
    }

    /** Each value of a parameter that holds a user's own data. Here a plus is a space, as HTTP libraries write one. */
    List<byte[]> bytes(String name) {
        return escaped.getOrDefault(name, List.of()).stream()
                .map(value -> URLDecoder.decode(new String(value.getBytes(UTF_8), ISO_8859_1), ISO_8859_1)
                        .getBytes(ISO_8859_1))
                .toList();
    }

    int count(String name, int fallback, int max) {
        String text = values.get(name);
        return text == null ? fallback : (int) UserText.wholeNumber(name, text, 1, max);
    }

    long millis(String name, Duration fallback, Duration max) {
        String text = values.get(name);
        if (text == null) {
            return fallback.toMillis();
        }
        Matcher duration = DURATION.matcher(text);
        if (!duration.matches()) {
            throw UserText.invalid("'" + name + "' must be a duration with a unit, such as 500ms, 5s or 2m, not "
                    + UserText.quote(text) + ".");
        }
        long millis = new BigDecimal(duration.group(1))
                .multiply(BigDecimal.valueOf(requireNonNull(UNIT_MILLIS.get(duration.group(2)))))
                .setScale(0, RoundingMode.UP)
                .longValueExact();
        if (millis > max.toMillis()) {
            throw UserText.invalid("'" + name + "' may be " + max.toSeconds() + "s at most, not " + text + ".");
        }
        return millis;
    }

    <E extends Enum<E>> E choice(String name, E fallback) {
        List<E> choices = List.of(fallback.getDeclaringClass().getEnumConstants());
        List<String> labels = choices.stream()
                .map(choice -> choice.name().toLowerCase(Locale.ROOT))
                .toList();
        String text = text(name, labels.get(choices.indexOf(fallback)));
        if (!labels.contains(text)) {
            throw UserText.unknown(name, text, labels);
        }
        return choices.get(labels.indexOf(text));
    }

    /** A plus stays a plus: people type time zones as they are, and only {@link #bytes} may hold a space. */
    private static String decode(String part) {
        try {
            return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException badEscape) {
            throw UserText.invalid(
                    "The query holds a broken escape in " + UserText.quote(part) + ". Write '%' as %25.");
        }
    }
}
