package dev.baton.cli.input;

import dev.baton.cli.input.CsvCells.Line;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a CSV file's header is, and what separates its cells.
 *
 * @param padded whether the header has a space after every delimiter, so that the rows' are no data either
 */
record CsvLayout(long headerLine, char delimiter, boolean padded) {
    private static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|');
    private static final Pattern EXCEL_HINT = Pattern.compile("(?i)\\s*\"?sep=([^\"\n])\"?[,;\t ]*");
    private static final int SAMPLED_LINES = 50;
    private static final int SAMPLED_CHARS = 1 << 20;

    /** Looks at the top of the text, and leaves the text at its header. */
    static CsvLayout find(Text text, Optional<Character> given, Optional<Integer> givenLine, Consumer<String> notes)
            throws IOException {
        int first = givenLine.orElse(1);
        List<String> lines = sample(text, first);
        List<Character> delimiters = given.map(List::of).orElse(DELIMITERS);
        int top = 0;
        while (top < lines.size() && lines.get(top).isBlank()) {
            top++;
        }
        Matcher hint = EXCEL_HINT.matcher(top < lines.size() ? lines.get(top).replace("\n", "") : "");
        if (hint.matches()) {
            delimiters = List.of(given.orElse(hint.group(1).charAt(0)));
            first = givenLine.orElse(top + 2);
        }
        if (givenLine.isPresent()
                && (first > lines.size() || lines.get(first - 1).isBlank())) {
            throw BadInput.at(first, "--header-line names this line, and there is no header on it.");
        }
        CsvLayout layout = choose(from(lines, first), first, delimiters, givenLine.isPresent(), notes);
        text.pushBack(from(lines, layout.headerLine()));
        return layout;
    }

    /** Once it has a header and a row it takes only what has arrived, so that a slow pipe is not held up. */
    private static List<String> sample(Text text, int headerLine) throws IOException {
        List<String> lines = new ArrayList<>();
        StringBuilder line = new StringBuilder();
        int filled = 0;
        long chars = 0;
        for (int next = text.read(); next >= 0; next = text.read()) {
            line.append((char) next);
            if (next == '\n') {
                lines.add(line.toString());
                if (lines.size() >= headerLine && !line.toString().isBlank()) {
                    filled++;
                    chars += line.length();
                    text.beginRow(lines.size() + 1L);
                }
                line.setLength(0);
                if (filled >= SAMPLED_LINES || (filled >= 2 && (chars >= SAMPLED_CHARS || !text.arrivesSoon()))) {
                    return lines;
                }
            }
        }
        lines.add(line.toString());
        return lines;
    }

    private static String from(List<String> lines, long line) {
        return String.join("", lines.subList((int) Math.min(line - 1, lines.size()), lines.size()));
    }

    private static CsvLayout choose(
            String top, int first, List<Character> delimiters, boolean headerIsFirst, Consumer<String> notes)
            throws IOException {
        List<CsvReading> readings = new ArrayList<>();
        for (char delimiter : delimiters) {
            CsvReading.of(top, first, delimiter)
                    .filter(reading -> !headerIsFirst || reading.titles().isEmpty())
                    .ifPresent(readings::add);
        }
        if (readings.isEmpty()) {
            return oneColumn(top, first, delimiters.get(0), headerIsFirst);
        }
        Comparator<CsvReading> likelier = Comparator.comparing((CsvReading reading) -> !reading.fits())
                .thenComparing(reading -> reading.header().number());
        readings.sort(likelier);
        CsvReading best = readings.get(0);
        long header = best.header().number();
        if (readings.size() > 1 && likelier.compare(best, readings.get(1)) == 0) {
            throw BadInput.at(
                    header,
                    "the cells may be separated by %s or by %s. Say which with --delimiter."
                            .formatted(
                                    name(best.delimiter()), name(readings.get(1).delimiter())));
        }
        String headerText = top.lines().skip(header - first).findFirst().orElse("");
        boolean padded = best.delimiter() != '\t'
                && headerText.contains(best.delimiter() + " ")
                && !Pattern.compile(Pattern.quote("" + best.delimiter()) + "\\S")
                        .matcher(headerText)
                        .find();
        // A title such as "Sales, third quarter" reads like a header of two columns.
        boolean setApart = !best.rows().isEmpty() && best.rows().get(0).number() > header + 1;
        if (!headerIsFirst && (best.headerIsDoubtful() || (padded && setApart))) {
            throw BadInput.at(
                    header,
                    "this may be the header, a title or a row of data. Give the header's line with --header-line.");
        }
        for (Line title : best.titles()) {
            notes.accept("Line %d is taken for a title and left out: %s. The header is line %d."
                    .formatted(title.number(), BadInput.quote(String.join("", title.cells())), header));
        }
        return new CsvLayout(header, best.delimiter(), padded);
    }

    /** Here a title looks just like a header, and only a gap below it or a comment sign gives it away. */
    private static CsvLayout oneColumn(String top, int first, char delimiter, boolean headerIsFirst)
            throws IOException {
        List<Line> lines = CsvReading.filledLines(top, first, delimiter);
        long header = lines.isEmpty() ? first : lines.get(0).number();
        if (!headerIsFirst
                && lines.size() > 2
                && (lines.get(1).number() > header + 1
                        || lines.get(0).cells().get(0).startsWith("#"))) {
            throw BadInput.at(header, "this may be a title, or the header. Give the header's line with --header-line.");
        }
        return new CsvLayout(header, delimiter, false);
    }

    static String name(char delimiter) {
        return delimiter == '\t' ? "tabs" : "'" + delimiter + "'";
    }
}
