package dev.baton.cli.output;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;
import tools.jackson.databind.JsonNode;

/** Aligned columns under a heading. A cell may be a JSON node; an absent or empty one shows as a dash. */
public final class Table {
    private static final int GAP = 2;

    private final List<List<String>> rows = new ArrayList<>();
    private final int[] widths;

    public Table(String... headings) {
        widths = new int[headings.length];
        add(List.of(headings));
    }

    public Table row(@Nullable Object... cells) {
        if (cells.length != widths.length) {
            throw new IllegalArgumentException(cells.length + " cells for " + widths.length + " columns");
        }
        add(Arrays.stream(cells)
                .map(Table::text)
                .map(text -> text.isEmpty() ? "-" : Terminal.harmless(text))
                .toList());
        return this;
    }

    public void print(PrintWriter out) {
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                String cell = row.get(column);
                line.append(cell).append(" ".repeat(widths[column] - width(cell) + GAP));
            }
            out.println(line.toString().stripTrailing());
        }
        out.flush();
    }

    private void add(List<String> row) {
        rows.add(row);
        for (int column = 0; column < widths.length; column++) {
            widths[column] = Math.max(widths[column], width(row.get(column)));
        }
    }

    /** Chinese, Japanese and Korean characters take two columns. */
    private static int width(String cell) {
        return Ansi.OFF.text(cell).getCJKAdjustedLength();
    }

    private static String text(@Nullable Object cell) {
        if (!(cell instanceof JsonNode node)) {
            return cell == null ? "" : cell.toString();
        }
        if (node.isArray()) {
            return node.valueStream().map(Table::text).collect(Collectors.joining(","));
        }
        if (node.isNull() || node.isMissingNode()) {
            return "";
        }
        return node.isString() ? node.asString() : node.toString();
    }
}
