package dev.baton.system.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.system.process.OnSharedCluster;
import dev.baton.system.process.RealCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs the guide's programs, through a connection that fails. */
@Tag("tools")
@OnSharedCluster
class ExamplesIT {
    private static final Path EXAMPLES = Path.of("../examples");
    private static final Duration LIMIT = Duration.ofMinutes(1);

    @RegisterExtension
    static final RealCluster cluster = RealCluster.shared();

    @TempDir
    Path dir;

    private Tripwire tripwire;

    @ParameterizedTest
    @CsvSource({"sh, curl/%s.sh, false", "python3, python/%s.py, true", "node, javascript/%s.mjs, true"})
    void ordersAreWrittenOnceBilledAndStreamed(String interpreter, String script, boolean resumesStream)
            throws IOException {
        try (Tripwire opened = new Tripwire(cluster.url("gateway-1"))) {
            tripwire = opened;
            run("sh", "setup.sh").output();

            tripwire.loseReply(2, () -> {});
            assertThat(run(interpreter, script.replace("%s", "produce")).output())
                    .map(line -> json(line).path("duplicate").asBoolean(false))
                    .containsExactly(false, true, false);

            bill(interpreter, script.replace("%s", "worker"));
            stream(interpreter, script.replace("%s", "stream"), resumesStream);
        }
    }

    private void bill(String interpreter, String worker) throws IOException {
        try {
            try (Run survivor = run("sh", "-c", "until $0 $1 worker-1; do echo crashed; done", interpreter, worker)) {
                await().atMost(LIMIT)
                        .untilAsserted(() -> assertThat(cluster.get("gateway-1", "/v1/groups/billing")
                                        .json()
                                        .findValues("lag"))
                                .as(survivor.printed())
                                .map(JsonNode::toString)
                                .containsExactly("0", "0"));
                assertThat(survivor.lines())
                        .contains("crashed", "order 1: 17 with postage", "order 3: 35 with postage");
            }
            assertThat(get("/v1/topics/orders-failed/records").findValues("total"))
                    .map(JsonNode::asString)
                    .containsExactly("twelve");
        } finally {
            cluster.call("gateway-1", gateway -> gateway.delete("/v1/groups/billing/members/worker-1"));
            cluster.call("gateway-1", gateway -> gateway.delete("/v1/groups/billing"));
        }
    }

    private void stream(String interpreter, String reader, boolean resumes) throws IOException {
        try (Run stream = run(interpreter, reader)) {
            await().atMost(LIMIT)
                    .untilAsserted(() ->
                            assertThat(stream.lines()).as(stream.printed()).hasSize(3));
            if (resumes) {
                tripwire.cutConnections();
            }
            cluster.post("gateway-1", "/v1/topics/orders/records", "{\"key\": \"sam\", \"value\": {\n\"id\": 4}}")
                    .orFail();
            await().atMost(LIMIT)
                    .untilAsserted(() -> assertThat(stream.lines())
                            .as(stream.printed())
                            .map(line -> json(line).path("id").asInt())
                            .containsExactlyInAnyOrder(1, 2, 3, 4));
        }
    }

    private Run run(String... command) throws IOException {
        Path out = Files.createTempFile(dir, "example", ".out");
        Path err = Path.of(out + ".err");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(EXAMPLES.toFile())
                .redirectInput(EXAMPLES.resolve("orders.jsonl").toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().put("BATON_URL", tripwire.url());
        builder.environment().put("TMPDIR", dir.toString());
        builder.environment().put("PYTHONDONTWRITEBYTECODE", "1");
        return new Run(builder.start(), out, err);
    }

    private static JsonNode get(String path) {
        return cluster.get("gateway-1", path).orFail().json();
    }

    private static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }

    private record Run(Process process, Path out, Path err) implements AutoCloseable {
        int exitCode() {
            try {
                return process.onExit()
                        .orTimeout(LIMIT.toSeconds(), TimeUnit.SECONDS)
                        .join()
                        .exitValue();
            } finally {
                close();
            }
        }

        List<String> output() throws IOException {
            assertThat(exitCode()).as(printed()).isZero();
            return lines();
        }

        List<String> lines() throws IOException {
            return Files.readAllLines(out);
        }

        String printed() throws IOException {
            return Files.readString(out) + Files.readString(err);
        }

        /** Ends a shell's curl and jq with it. */
        @Override
        public void close() {
            Stream.concat(Stream.of(process.toHandle()), process.descendants())
                    .toList()
                    .forEach(ProcessHandle::destroyForcibly);
            process.onExit().join();
        }
    }
}
