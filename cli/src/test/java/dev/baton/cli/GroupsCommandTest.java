package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.http.FakeGateway;
import dev.baton.cli.http.Reply;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class GroupsCommandTest {
    private static final String GROUP = """
            {"name":"billing","members":["\\u001b[2J","東京"],"partitions":[
              {"topic":"orders","partition":0,"member":"\\u001b[2J","offset":5,"end_offset":1205,"lag":1200},
              {"topic":"orders","partition":1,"member":null,"offset":7,"end_offset":null,"lag":null}]}""";

    private final Console console = new Console();

    @Test
    void describeIsAnAlignedTableThatCannotSteerTheTerminal() throws IOException {
        try (FakeGateway gateway = new FakeGateway(request -> Optional.of(new Reply(200, GROUP)))) {
            console.run(gateway.url(), "groups", "describe", "billing");
            assertThat(console.out()).isEqualTo("""
                            Group: billing  Lag: 1200+  Members: \\u001b[2J, 東京
                            TOPIC   PARTITION  OFFSET  END   LAG   MEMBER
                            orders  0          5       1205  1200  \\u001b[2J
                            orders  1          7       -     -     -
                            """);

            console.run(gateway.url(), "groups", "describe", "billing", "--json");
            assertThat(console.out()).isEqualTo(GROUP + "\n");
        }
    }

    @Test
    void completionKnowsTheSubcommandsAndTheirOptions() {
        assertThat(console.run("completion")).isZero();

        assertThat(console.out()).contains("_picocli_baton_groups_removemember", "--key-field", "jsonl");
    }
}
