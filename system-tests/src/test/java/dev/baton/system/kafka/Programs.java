package dev.baton.system.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.exit.Cleanup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** Runs Kafka's tools and other clients as processes, and ends those that are left. */
final class Programs implements AutoCloseable {
    private static final Path KAFKA_JARS =
            Path.of("../benchmarks/kafka/target/lib").toAbsolutePath().normalize();
    private static final Duration LIMIT = Duration.ofMinutes(2);

    record Run(Process process, Path outFile, Path errFile) {
        /** Waits for the program to succeed, and returns what it printed. */
        String output() throws IOException {
            assertThat(exitCode()).as("exit code, after%n%s%s", out(), err()).isZero();
            return out();
        }

        int exitCode() {
            return process.onExit()
                    .orTimeout(LIMIT.toSeconds(), TimeUnit.SECONDS)
                    .join()
                    .exitValue();
        }

        String out() throws IOException {
            return Files.readString(outFile);
        }

        String err() throws IOException {
            return Files.readString(errFile);
        }
    }

    private final Path folder;
    private final List<Process> started = new CopyOnWriteArrayList<>();
    private final Cleanup shutdown = Cleanup.of(
            () -> started.forEach(process -> process.destroyForcibly().onExit().join()));

    Programs(Path folder) {
        this.folder = folder;
    }

    /** Without an address a client would turn to its default one, where someone's own Kafka may listen. */
    static String checked(String address) {
        assertThat(address).as("the address of the test's own cluster").matches("127\\.0\\.0\\.1:[1-9]\\d*");
        return address;
    }

    /** Starts a class from Kafka's jars, as its shell scripts do. */
    Run kafka(String mainClass, String input, List<String> arguments) throws IOException {
        assertThat(KAFKA_JARS)
                .as("Kafka's jars. Copy them with: mvn -q -f benchmarks/kafka/pom.xml")
                .isNotEmptyDirectory();
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx512m",
                "-Dfile.encoding=UTF-8",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                KAFKA_JARS + "/*",
                mainClass));
        command.addAll(arguments);
        return start(input, command);
    }

    Run start(String input, List<String> command) throws IOException {
        Path in = Files.writeString(Files.createTempFile(folder, "run-", ".in"), input);
        Path out = Path.of(in + ".out");
        Path err = Path.of(in + ".err");
        var builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectInput(in.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        // kcat reads the developer's own settings from these.
        builder.environment().keySet().removeAll(List.of("KCAT_CONFIG", "KAFKACAT_CONFIG"));
        builder.environment().put("HOME", folder.toString());
        Process process = builder.start();
        started.add(process);
        return new Run(process, out, err);
    }

    @Override
    public void close() {
        shutdown.close();
    }
}
