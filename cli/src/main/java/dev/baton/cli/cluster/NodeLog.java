package dev.baton.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The part of a log that one run of a node writes. */
record NodeLog(Path file, long startBytes) {
    private static final int MAX_BYTES = 256 * 1024;
    private static final int MAX_LINES = 20;
    private static final Pattern STACK_FRAME = Pattern.compile("\\s+(at |\\.\\.\\. \\d+ ).*");

    static NodeLog fromNow(Path file) {
        return new NodeLog(file, file.toFile().length());
    }

    /** The last lines, without the stack frames that would push the reason out of them. */
    String ending() {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(Math.max(startBytes, Files.size(file) - MAX_BYTES));
            List<String> lines = new String(in.readNBytes(MAX_BYTES), UTF_8)
                    .lines()
                    .filter(line ->
                            !line.isBlank() && !STACK_FRAME.matcher(line).matches())
                    .toList();
            return lines.stream()
                    .skip(Math.max(0, lines.size() - MAX_LINES))
                    .map(line -> "\n  " + line)
                    .collect(Collectors.joining("", "The end of " + file + ":", ""));
        } catch (IOException unreadable) {
            return "Its log cannot be read: " + unreadable;
        }
    }
}
