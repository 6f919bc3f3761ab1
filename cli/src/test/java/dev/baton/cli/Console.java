package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.net.URI;
import java.util.stream.Stream;

/** Runs the command in this process, and keeps what its last run printed. */
final class Console {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    InputStream input = InputStream.nullInputStream();
    OutputStream output = out;

    int run(URI gateway, String... words) {
        return run(
                Stream.concat(Stream.of(words), Stream.of("--url=" + gateway)).toArray(String[]::new));
    }

    int run(String... words) {
        out.reset();
        err.reset();
        return Baton.commandLine(new Streams(input, output))
                .setOut(new PrintWriter(out, true, UTF_8))
                .setErr(new PrintWriter(err, true, UTF_8))
                .execute(words);
    }

    String out() {
        return out.toString(UTF_8);
    }

    String err() {
        return err.toString(UTF_8);
    }
}
