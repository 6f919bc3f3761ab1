package dev.baton.cli.input;

import dev.baton.cli.input.CsvCells.Line;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;

/**
 * How the top of a CSV file reads with one delimiter.
 *
 * @param titles the lines above the header, each with one filled cell
 * @param header the first line with more
 */
record CsvReading(char delimiter, List<Line> titles, Line header, List<Line> rows) {
    private static final Pattern NUMBER = Pattern.compile("\\s*[-+]?\\d[\\d.,]*\\s*");

    /** Empty if no line has two filled cells. */
    static Optional<CsvReading> of(String top, long firstLine, char delimiter) throws IOException {
        List<Line> lines = filledLines(top, firstLine, delimiter);
        for (int at = 0; at < lines.size(); at++) {
            if (lines.get(at).filled() > 1) {
                return Optional.of(new CsvReading(
                        delimiter, lines.subList(0, at), lines.get(at), lines.subList(at + 1, lines.size())));
            }
        }
        return Optional.empty();
    }

    /** Stops at a stray quote: the delimiter is another, the sample ends there, or reading the rows will name it. */
    static List<Line> filledLines(String top, long firstLine, char delimiter) throws IOException {
        List<Line> lines = new ArrayList<>();
        CsvCells cells = new CsvCells(new StringReader(top), firstLine, delimiter, true);
        try {
            for (Optional<Line> line = cells.next(); line.isPresent(); line = cells.next()) {
                line.filter(found -> !found.isBlank()).ifPresent(lines::add);
            }
            return lines;
        } catch (CSVException strayQuote) {
            return lines;
        }
    }

    /** Whether most rows are as wide as the header. */
    boolean fits() {
        long fitting = rows.stream()
                .filter(row -> row.cells().size() == header.cells().size())
                .count();
        return rows.isEmpty() ? titles.isEmpty() : 2 * fitting > rows.size();
    }

    /** Whether the header may be a row of data, which would be lost. */
    boolean headerIsDoubtful() {
        long numbers = header.cells().stream().filter(NUMBER.asMatchPredicate()).count();
        if (titles.isEmpty()) {
            return numbers == header.filled();
        }
        return numbers > 0 || !fits() || titles.stream().anyMatch(title -> indent(title) > indent(header));
    }

    private static long indent(Line line) {
        return line.cells().stream().takeWhile(String::isBlank).count();
    }
}
