package dev.baton.cli.operations;

import dev.baton.cli.exit.Failure;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Numbers of bytes as people write them. */
final class Sizes {
    private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB");
    private static final Pattern RATE = Pattern.compile("(?i)(\\d{1,9}(?:\\.\\d{1,9})?) ?(?:([kmg])(i?))?b?(?:/s)?");

    private Sizes() {}

    /** Empty unless it is a number. */
    static String format(JsonNode bytes) {
        if (!bytes.isNumber()) {
            return "";
        }
        double size = bytes.asDouble();
        int unit = 0;
        for (; size >= 1024 && unit < UNITS.size() - 1; unit++) {
            size /= 1024;
        }
        return String.format(Locale.ROOT, unit == 0 ? "%.0f %s" : "%.1f %s", size, UNITS.get(unit));
    }

    static long parseRate(String text) {
        Matcher rate = RATE.matcher(text.strip());
        if (!rate.matches()) {
            throw Failure.usage("RATE must be bytes a second, such as 500KB or 20MiB, or 'off'.");
        }
        int power = rate.group(2) == null ? 0 : 1 + "kmg".indexOf(rate.group(2).toLowerCase(Locale.ROOT));
        int base = "i".equalsIgnoreCase(rate.group(3)) ? 1024 : 1000;
        long bytes = new BigDecimal(rate.group(1))
                .multiply(BigDecimal.valueOf(base).pow(power))
                .longValue();
        if (bytes == 0) {
            throw Failure.usage("RATE must be a byte a second or more. To lift the limit, write 'off'.");
        }
        return bytes;
    }
}
