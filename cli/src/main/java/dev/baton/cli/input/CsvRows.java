package dev.baton.cli.input;

import dev.baton.cli.input.CsvCells.Line;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVException;
import tools.jackson.core.io.JsonStringEncoder;

/** Makes each CSV row an object of strings, keyed by the header. */
final class CsvRows {
    private final Text text;
    private final CsvLayout layout;
    private final CsvCells cells;
    private final Optional<KeyField> keyField;

    CsvRows(Text text, CsvLayout layout, Optional<KeyField> keyField) throws IOException {
        this.text = text;
        this.layout = layout;
        this.cells = new CsvCells(text, layout.headerLine(), layout.delimiter(), layout.padded());
        this.keyField = keyField;
    }

    void read(Consumer<Row> rows, Consumer<String> notes) throws IOException {
        Optional<Line> header = next();
        while (header.isPresent() && header.get().isBlank()) {
            header = next();
        }
        if (header.isEmpty()) {
            return;
        }
        List<String> names = names(header.get());
        Optional<Integer> keyColumn = keyField.map(field -> field.indexIn(names, layout.headerLine()));
        long emptyRows = 0;
        for (Optional<Line> next = next(); next.isPresent(); next = next()) {
            Line line = next.get();
            if (!line.isBlank()) {
                String value = object(names, line);
                rows.accept(new Row(
                        line.number(),
                        keyColumn.map(column -> key(names, line, column)).orElse(null),
                        value,
                        true));
            } else if (line.cells().size() > 1) {
                emptyRows++;
            }
        }
        if (emptyRows > 0) {
            notes.accept("Rows left out because all their cells are empty: " + emptyRows + ".");
        }
    }

    private Optional<Line> next() throws IOException {
        long line = cells.nextLine();
        text.beginRow(line);
        try {
            return cells.next();
        } catch (CSVException strayQuote) {
            throw BadInput.at(
                    line,
                    "a quoted cell in this row is not closed, or has text after its closing quote. "
                            + "Write a quote inside a cell as two.");
        }
    }

    private static List<String> names(Line header) {
        List<String> names = header.cells().stream().map(String::strip).toList();
        Map<String, Integer> columns = new HashMap<>();
        for (int column = 1; column <= names.size(); column++) {
            String name = names.get(column - 1);
            Integer earlier = columns.put(name, column);
            if (earlier != null && !name.isEmpty()) {
                throw BadInput.at(
                        header.number(),
                        "columns %d and %d are both named %s. Rename one, or give the header's line with --header-line."
                                .formatted(earlier, column, BadInput.quote(name)));
            }
        }
        return names;
    }

    private String object(List<String> names, Line line) {
        List<String> row = line.cells();
        if (row.size() != names.size()) {
            throw BadInput.at(
                    line.number(),
                    ("the header on line %d has %d cells separated by %s, and this row has %d. Quote cells that hold "
                                    + "the delimiter and add missing ones, or give --header-line or --delimiter.")
                            .formatted(
                                    layout.headerLine(), names.size(), CsvLayout.name(layout.delimiter()), row.size()));
        }
        StringBuilder json = new StringBuilder(256).append('{');
        for (int column = 0; column < row.size(); column++) {
            String name = names.get(column);
            if (name.isEmpty() && row.get(column).isBlank()) {
                continue;
            }
            // Data frames are saved with their index as a first column without a name.
            if (name.isEmpty() && column > 0) {
                throw BadInput.at(
                        line.number(),
                        "column %d holds %s, and has no name in the header on line %d. Name it, or give --header-line."
                                .formatted(column + 1, BadInput.quote(row.get(column)), layout.headerLine()));
            }
            JsonStringEncoder.getInstance().quoteAsString(name, json.append(json.length() > 1 ? ",\"" : "\""));
            JsonStringEncoder.getInstance().quoteAsString(row.get(column), json.append("\":\""));
            json.append('"');
        }
        return json.append('}').toString();
    }

    private static String key(List<String> names, Line line, int column) {
        String key = line.cells().get(column);
        if (key.isBlank()) {
            throw BadInput.at(
                    line.number(),
                    "the key column %s is empty. Fill it, or leave out --key-field."
                            .formatted(BadInput.quote(names.get(column))));
        }
        return key;
    }
}
