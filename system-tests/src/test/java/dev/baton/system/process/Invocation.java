package dev.baton.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One run of the built {@code baton} command. */
public record Invocation(Process process, Path outFile, Path errFile) {
    static final Path CLUSTERS = Path.of(System.getProperty("baton.clusters"));
    private static final Duration LIMIT = Duration.ofMinutes(10);

    public static Invocation begin(List<String> words) {
        return begin(words, Map.of());
    }

    public static Invocation begin(List<String> words, Map<String, String> variables) {
        try {
            Path outputs = Files.createDirectories(CLUSTERS.resolve("commands"));
            Path out = Files.createTempFile(outputs, words.get(0) + "-", ".out");
            Path err = Path.of(out + ".err");
            List<String> command = new ArrayList<>(List.of(System.getProperty("baton.command")));
            command.addAll(words);
            ProcessBuilder builder = new ProcessBuilder(command)
                    .redirectInput(new File("/dev/null"))
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile());
            builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
            builder.environment().putAll(variables);
            return new Invocation(builder.start(), out, err);
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }

    /** Waits for the command to end. */
    public int exitCode() {
        try {
            return process.onExit()
                    .orTimeout(LIMIT.toSeconds(), TimeUnit.SECONDS)
                    .join()
                    .exitValue();
        } finally {
            process.destroy();
        }
    }

    /** Waits for the command to succeed, and returns what it printed. */
    public String output() {
        int exitCode = exitCode();
        assertThat(exitCode).as("exit code, after%n%s%s", out(), err()).isZero();
        return out();
    }

    public String out() {
        return read(outFile);
    }

    public String err() {
        return read(errFile);
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }
}
