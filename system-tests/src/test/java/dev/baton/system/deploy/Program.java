package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.exit.Patience;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** A process that a test started, with its output in a file. */
record Program(Process process, Path log) implements AutoCloseable {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    static final String BATON = System.getProperty("baton.command");
    static final Duration LIMIT = Duration.ofMinutes(10);

    /** These would point a program at the developer's own clusters. */
    private static final Pattern FOREIGN = Pattern.compile("(BATON_|HELM_|KUBE|ETCD_|CONSUL_|DOCKER_|COMPOSE_).*");

    static Program start(Path folder, Map<String, String> environment, List<String> command) {
        try {
            Path log = Files.createTempFile(folder, Path.of(command.get(0)).getFileName() + "-", ".log");
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectInput(new File("/dev/null"))
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile());
            builder.environment().keySet().removeIf(FOREIGN.asMatchPredicate());
            builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
            builder.environment().putAll(environment);
            return new Program(builder.start(), log);
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }

    static Program start(Path folder, String... command) {
        return start(folder, Map.of(), List.of(command));
    }

    /** Waits for the program to end. */
    int exitCode() {
        try {
            return process.onExit()
                    .orTimeout(LIMIT.toSeconds(), TimeUnit.SECONDS)
                    .join()
                    .exitValue();
        } finally {
            process.destroy();
        }
    }

    /** Waits for the program to succeed, and returns what it printed. */
    String output() {
        assertThat(exitCode()).as("exit code, after%n%s", printed()).isZero();
        return printed();
    }

    /** Waits for the program to fail, and returns what it printed. */
    String refusal() {
        assertThat(exitCode()).as("exit code, after%n%s", printed()).isNotZero();
        return printed();
    }

    String printed() {
        try {
            return Files.readString(log);
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }

    /** Waits for something that the program brings about, and fails at once if it dies. */
    void await(String what, BooleanSupplier condition) {
        boolean reached = Patience.await(LIMIT, Duration.ofMillis(500), () -> {
            assertThat(process.isAlive())
                    .as(() -> "alive until " + what + ", after\n" + printed())
                    .isTrue();
            return condition.getAsBoolean();
        });
        assertThat(reached).as(() -> what + ", after\n" + printed()).isTrue();
    }

    /** Sends SIGKILL, and returns once the process is gone. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
