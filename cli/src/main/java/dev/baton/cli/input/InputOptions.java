package dev.baton.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.cli.exit.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how to read input, and the reading itself. */
public final class InputOptions {
    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "${COMPLETION-CANDIDATES}. Default: by the file's extension, and else lines.")
    @Nullable
    Format format;

    @Option(
            names = "--key-field",
            paramLabel = "NAME",
            description = "The field or column that gives each record its key, in any letter case.")
    @Nullable
    String keyField;

    @Option(names = "--charset", paramLabel = "NAME", description = "Such as windows-1252 or UTF-16. Default: UTF-8")
    String charset = UTF_8.name();

    @Option(
            names = "--delimiter",
            paramLabel = "CHAR",
            description = "What separates CSV cells: a character, or 'tab'. Default: the header's.")
    @Nullable
    String delimiter;

    @Option(
            names = "--header-line",
            paramLabel = "N",
            description = "The line that names the CSV columns. Default: the first that is no title.")
    @Nullable
    Integer headerLine;

    /**
     * Hands on each row as soon as it is whole, and ends with a {@link Failure} at the first bad one.
     *
     * @param name the file's name, or an empty one for standard input
     * @param notes hears of whatever is left out, blank lines aside
     */
    public void read(String name, InputStream in, Consumer<Row> rows, Consumer<String> notes) throws IOException {
        Format chosen = format != null ? format : Format.ofFile(name);
        if (chosen != Format.CSV && (delimiter != null || headerLine != null)) {
            throw Failure.usage("--delimiter and --header-line are for CSV. Add --format csv.");
        }
        Text text = new Text(in, charset());
        Optional<KeyField> key = Optional.ofNullable(keyField).map(KeyField::new);
        JsonValues values = new JsonValues(key);
        switch (chosen) {
            case LINES -> new LineRows(text, values).readText(rows, format == null);
            case JSONL -> new LineRows(text, values).readJson(rows, format == null);
            case JSON -> new JsonRows(text, values).read(rows);
            case CSV ->
                new CsvRows(text, CsvLayout.find(text, delimiter(), headerLine(), notes), key).read(rows, notes);
        }
    }

    private Charset charset() {
        try {
            return Charset.forName(charset);
        } catch (IllegalArgumentException unknown) {
            throw Failure.usage("--charset %s is unknown. Common ones are UTF-8, UTF-16, windows-1252 and ISO-8859-1."
                    .formatted(BadInput.quote(charset)));
        }
    }

    private Optional<Character> delimiter() {
        if (delimiter == null) {
            return Optional.empty();
        }
        if (delimiter.equalsIgnoreCase("tab") || delimiter.equals("\\t")) {
            return Optional.of('\t');
        }
        if (!delimiter.matches("[^\"\r\n]") || delimiter.length() != 1) {
            throw Failure.usage("--delimiter takes one character other than a quote, or the word tab.");
        }
        return Optional.of(delimiter.charAt(0));
    }

    private Optional<Integer> headerLine() {
        if (headerLine != null && headerLine < 1) {
            throw Failure.usage("--header-line counts from 1.");
        }
        return Optional.ofNullable(headerLine);
    }
}
