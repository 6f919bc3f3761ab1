package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.http.FakeGateway;
import dev.baton.cli.http.Reply;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class HealthCommandTest {
    private final Console console = new Console();

    private int run(String health) throws IOException {
        try (FakeGateway gateway = new FakeGateway(request -> Optional.of(new Reply(200, health)))) {
            return console.run(gateway.url(), "cluster", "health");
        }
    }

    @Test
    void eachNodeGetsALineWithItsCausesAndTheExitCodeSumsThemUp() throws IOException {
        assertThat(run("""
                {"status": "DEGRADED", "nodes": [{"name": "gateway", "status": "UP", "causes": []},
                 {"name": "broker-1", "status": "DEGRADED", "causes": ["Offline: a-0.", "Full\\u001b[2J."]}]}""")).isEqualTo(1);
        assertThat(console.out()).isEqualTo("""
                NODE      STATUS    CAUSE
                gateway   UP        -
                broker-1  DEGRADED  Offline: a-0. Full\\u001b[2J.
                """);

        assertThat(run("{\"status\": \"UP\", \"nodes\": []}")).isZero();
    }
}
