package dev.baton.system.commands;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.system.process.Invocation;
import dev.baton.system.process.OnSharedCluster;
import dev.baton.system.process.RealCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@OnSharedCluster
class LoadIT {
    @RegisterExtension
    static final RealCluster cluster = RealCluster.shared();

    @TempDir
    Path dir;

    @Test
    void loadKilledWithARequestInDoubtResumesThroughAnotherGatewayAndIsConsumedOnce() throws IOException {
        cluster.createTopic("orders", 3, 3);
        List<String> orders = IntStream.range(0, 25_000)
                .mapToObj(n -> "{\"Clé\":\"é%d\",\"n\":%d,\"total\":12.50}".formatted(n % 7, n))
                .toList();
        String file = Files.write(dir.resolve("orders.jsonl"), orders).toString();

        try (Tripwire tripwire = new Tripwire(cluster.url("gateway-1"))) {
            CompletableFuture<Process> loader = new CompletableFuture<>();
            // The first reply describes the topic, and the second confirms 10,000 records.
            tripwire.loseReply(3, () -> loader.join().destroyForcibly().onExit().join());
            Invocation killed = baton(tripwire.url(), "produce", "orders", file, "--key-field=clé");
            loader.complete(killed.process());
            assertThat(killed.exitCode()).as(killed.err()).isEqualTo(128 + 9);
        }
        String url = cluster.url("gateway-2").toString();
        assertThat(baton(url, "produce", "orders", file, "--key-field=clé", "--resume")
                        .output())
                .isEqualTo("Wrote 15,000 records to orders, after 10,000 records written before.\n");

        assertThat(byKey(baton(url, "consume", "orders").output().lines())).isEqualTo(byKey(orders.stream()));
        String head =
                baton(url, "consume", "orders", "--group=load", "--limit=700").output();
        assertThat(baton(url, "groups", "describe", "load").output())
                .startsWith("Group: load  Lag: 24300  Members: none");
        String rest = baton(url, "consume", "orders", "--group=load").output();
        assertThat(byKey((head + rest).lines())).isEqualTo(byKey(orders.stream()));
    }

    /** Runs without a locale, as in a container. */
    private Invocation baton(String url, String... words) {
        return Invocation.begin(
                List.of(words), Map.of("BATON_URL", url, "XDG_STATE_HOME", dir.toString(), "LC_ALL", "C"));
    }

    private static Map<String, List<String>> byKey(Stream<String> orders) {
        return orders.collect(groupingBy(order -> order.substring(0, order.indexOf(','))));
    }
}
