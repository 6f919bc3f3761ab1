package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.http.FakeGateway;
import dev.baton.cli.http.Reply;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperationsCommandsTest {
    private static final Reply PLAN = new Reply(200, """
            {"dry_run": false, "copies": 1, "moves": [{"topic": "orders", "partition": 0, "from": [1, 3], "to": [1, 2]}],
             "warnings": ["Brokers [2] are down."]}""");

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private final List<String> requests = new CopyOnWriteArrayList<>();

    /** The gateway gives these replies in turn. */
    private int baton(String line, Reply... replies) throws IOException {
        try (var gateway = new FakeGateway(request -> {
            requests.add((request.method() + " " + request.target() + " " + request.body()).strip());
            return Optional.of(replies[requests.size() - 1]);
        })) {
            return Baton.commandLine()
                    .setOut(new PrintWriter(out))
                    .setErr(new PrintWriter(err))
                    .execute((line + " --url " + gateway.url()).split(" "));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            brokers drain 3 --dry-run          | POST /v1/brokers/3/drain?dry_run=true
            topics alter a --reset segment.ms  | PATCH /v1/topics/a {"config":{"segment.ms":null}}
            brokers undrain 3                  | DELETE /v1/brokers/3/drain
            brokers remove 3                   | DELETE /v1/brokers/3
            cluster rebalance                  | POST /v1/cluster/rebalance?dry_run=false
            cluster cancel                     | DELETE /v1/cluster/moves
            cluster cancel a&b 2               | DELETE /v1/cluster/moves?topic=a%26b&partition=2
            cluster throttle 1.5mb/s           | PATCH /v1/cluster/moves {"bytes_per_second":1500000}
            cluster throttle 2MiB              | PATCH /v1/cluster/moves {"bytes_per_second":2097152}
            cluster throttle OFF               | PATCH /v1/cluster/moves {"bytes_per_second":null}
            cluster throttle --max-in-flight 2 | PATCH /v1/cluster/moves {"max_in_flight":2}
            partition replicas orders 0 3,1    | PUT /v1/topics/orders/partitions/0/replicas {"replicas": [3, 1]}
            partition replicas orders 0 3, 1   | PUT /v1/topics/orders/partitions/0/replicas {"replicas": [3, 1]}""")
    void eachCommandMakesItsCall(String line, String request) throws IOException {
        assertThat(baton(line, PLAN)).as(err.toString()).isZero();

        assertThat(requests).containsExactly(request);
    }

    @Test
    void aDrainThatWaitsTellsWhatHoldsItUpAndIgnoresOtherMoves() throws IOException {
        var blocked = new Reply(200, """
                {"moves": [{"topic": "orders", "partition": 0, "from": [1, 3], "reason": "Broker 2 is down."}]}""");
        var others =
                new Reply(200, "{\"moves\": [{\"topic\": \"other\", \"partition\": 0, \"from\": [1], \"isr\": [1]}]}");

        assertThat(baton("brokers drain 3 --wait", PLAN, blocked, others)).isZero();

        assertThat(out.toString()).startsWith("""
                TOPIC   PARTITION  FROM  TO
                orders  0          1,3   1,2
                Moving 1 partition, with 1 replica to copy.""");
        assertThat(err).hasToString("""
                baton: Brokers [2] are down.
                baton: 1 move left. orders-0 is blocked: Broker 2 is down.
                baton: The moves have ended.
                """);
    }

    @Test
    void aBrokerThatIsNotSafeToStopFailsTheCommand() throws IOException {
        var impact = new Reply(200, """
                {"safe_to_stop": false, "would_go_offline": [{"topic": "a", "partition": 1}], "would_refuse_writes": []}""");

        assertThat(baton("brokers impact 1", impact)).isEqualTo(1);

        assertThat(out.toString()).containsPattern("a +1 +go offline");
    }

    @Test
    void aRefusedElectionNamesTheOptionThatForcesIt() throws IOException {
        var refusal =
                new Reply(409, "{\"code\": \"unsafe_operation\", \"detail\": \"Add \\\"accept_data_loss\\\": true.\"}");

        assertThat(baton("partition election orders 0 --leader 2", refusal)).isEqualTo(1);

        assertThat(requests.get(0)).endsWith("{\"leader\":2,\"accept_data_loss\":false,\"dry_run\":false}");
        assertThat(err.toString()).contains("Add --accept-data-loss.");
    }

    @ParameterizedTest
    @CsvSource({"cluster throttle", "cluster throttle 0", "cluster throttle fast", "partition replicas orders 0"})
    void wrongUsageSendsNothing(String line) throws IOException {
        assertThat(baton(line)).isEqualTo(2);

        assertThat(requests).isEmpty();
    }
}
