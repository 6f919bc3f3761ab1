package dev.baton.cli.input;

import java.text.Normalizer;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The name given to {@code --key-field}. Its exact spelling wins over other letter cases. */
record KeyField(String name) {
    private static final int LISTED_NAMES = 20;

    /** Which of a row's fields it means. */
    int indexIn(List<String> names, long line) {
        int exact = names.indexOf(name);
        if (exact >= 0 && exact == names.lastIndexOf(name)) {
            return exact;
        }
        String wanted = composed(name);
        Predicate<String> alike = other -> composed(other).equalsIgnoreCase(wanted);
        int[] found = IntStream.range(0, names.size())
                .filter(index -> alike.test(names.get(index)))
                .toArray();
        if (found.length == 0) {
            throw BadInput.at(
                    line,
                    "--key-field %s is missing. The fields are: %s.".formatted(BadInput.quote(name), list(names)));
        }
        if (found.length > 1) {
            throw BadInput.at(
                    line,
                    "--key-field %s is ambiguous between %s. Spell it exactly as one, and only one, of them."
                            .formatted(
                                    BadInput.quote(name),
                                    list(names.stream().filter(alike).toList())));
        }
        return found[0];
    }

    /** An accent may be typed as one character and saved as two. */
    private static String composed(String text) {
        return Normalizer.normalize(text.strip(), Normalizer.Form.NFC);
    }

    private static String list(List<String> names) {
        String listed = names.stream().limit(LISTED_NAMES).map(BadInput::quote).collect(Collectors.joining(", "));
        return names.isEmpty() ? "none" : listed + (names.size() > LISTED_NAMES ? " and more" : "");
    }
}
