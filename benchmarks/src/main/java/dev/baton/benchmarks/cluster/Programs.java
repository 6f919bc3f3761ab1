package dev.baton.benchmarks.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.exit.Patience;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Finds and runs outside programs. */
final class Programs {
    private Programs() {}

    static String inCheckout(String path) {
        return Path.of(requireNonNull(System.getProperty("baton.root")), path).toString();
    }

    static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** Returns once the program has succeeded. */
    static void run(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw Failure.of(String.join(" ", command) + " failed:\n" + output);
            }
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }

    static NodeProcess start(List<String> command, Path log) {
        try {
            return new NodeProcess(new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                    .start()
                    .toHandle());
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }

    static void await(String what, BooleanSupplier condition) {
        if (!Patience.await(Cluster.PATIENCE, Duration.ofMillis(100), condition)) {
            throw Failure.of("Gave up waiting until " + what + ".");
        }
    }
}
