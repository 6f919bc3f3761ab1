package dev.baton.cli.input;

import dev.baton.cli.exit.Failure;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** The formats in which each line that is not blank is a row. */
final class LineRows {
    /** Spares most plain text the cost of an exception. Null is left out, since it would mean no value. */
    private static final Pattern SCALAR = Pattern.compile("true|false|-?\\d[\\d.eE+-]*|\".*\"", Pattern.DOTALL);

    private static final Pattern OPENS_A_DOCUMENT = Pattern.compile("[\\[{]|\\[\\s*\\{.*", Pattern.DOTALL);

    private final Text text;
    private final BufferedReader lines;
    private final JsonValues values;
    private long number;

    LineRows(Text text, JsonValues values) {
        this.text = text;
        this.lines = new BufferedReader(text);
        this.values = values;
    }

    /** @param byDefault whether only the file's extension says so */
    void readJson(Consumer<Row> rows, boolean byDefault) throws IOException {
        String line = next();
        if (byDefault && line != null && OPENS_A_DOCUMENT.matcher(line.strip()).matches()) {
            throw mayBeADocument(Format.JSONL);
        }
        for (; line != null; line = next()) {
            rows.accept(json(line, "Give --format json if values span lines, or --format lines for plain text."));
        }
    }

    /** @param byDefault whether nobody asked for lines, so that the input may be a JSON document by mistake */
    void readText(Consumer<Row> rows, boolean byDefault) throws IOException {
        boolean doubtful = byDefault;
        for (String line = next(); line != null; line = next()) {
            if (doubtful && opensADocument(line.strip())) {
                throw mayBeADocument(Format.LINES);
            }
            doubtful = false;
            rows.accept(
                    values.needKeys()
                            ? json(line, "--key-field needs JSON objects, or --format csv.")
                            : jsonOrText(line));
        }
    }

    private Failure mayBeADocument(Format assumed) {
        return BadInput.at(
                number,
                "this may be the start of a JSON document. Give --format json for a record from each of its "
                        + "values or elements, or --format " + assumed + " for one from each line.");
    }

    private boolean opensADocument(String line) {
        return OPENS_A_DOCUMENT.matcher(line).matches()
                || (line.startsWith("[")
                        && !values.needKeys()
                        && jsonOrText(line).json());
    }

    private Row json(String line, String advice) {
        try {
            return values.row(number, line.strip());
        } catch (JacksonException malformed) {
            throw JsonValues.malformed(number, malformed, advice);
        }
    }

    /** A line that is JSON is marked as such, so that readers get it back as JSON. */
    private Row jsonOrText(String line) {
        String bare = line.strip();
        boolean bracketed =
                (bare.startsWith("{") && bare.endsWith("}")) || (bare.startsWith("[") && bare.endsWith("]"));
        try {
            return bracketed || SCALAR.matcher(line).matches()
                    ? values.row(number, bare)
                    : new Row(number, null, line, false);
        } catch (JacksonException plainText) {
            return new Row(number, null, line, false);
        }
    }

    private @Nullable String next() throws IOException {
        String line;
        do {
            text.beginRow(++number);
            line = lines.readLine();
        } while (line != null && line.isBlank());
        return line;
    }
}
