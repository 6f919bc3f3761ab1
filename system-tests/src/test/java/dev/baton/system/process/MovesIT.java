package dev.baton.system.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.cli.http.Connection;
import dev.baton.cli.http.Reply;
import dev.baton.cli.traffic.PartitionState;
import dev.baton.cli.traffic.TopicClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** Replicas move between real brokers while clients write and read. */
@OnSharedCluster
class MovesIT {
    @RegisterExtension
    static final RealCluster cluster = RealCluster.shared();

    private static final String ORDERS = "/v1/topics/orders";
    private static final String MOVES = "/v1/cluster/moves";

    private static JsonNode call(Function<Connection, Reply> request) {
        return cluster.call("gateway-2", request).orFail().json();
    }

    private static void awaitNoMoves() {
        await().atMost(Duration.ofMinutes(2))
                .until(() -> call(gateway -> gateway.get(MOVES)).get("moves").isEmpty());
    }

    private static void setFactor(int factor) {
        call(gateway -> gateway.patch(ORDERS, "{\"replication_factor\": " + factor + "}"));
        awaitNoMoves();
    }

    private static void growUnderAThrottle() {
        // A turn sends one batch, and at this rate the next one never comes.
        call(gateway -> gateway.patch(MOVES, "{\"bytes_per_second\": 1}"));
        try {
            call(gateway -> gateway.patch(ORDERS, "{\"replication_factor\": 3}"));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> call(gateway -> gateway.get(MOVES))
                                    .at("/moves/0/copied_bytes")
                                    .asLong(0)
                            > 0);
            assertThat(call(gateway -> gateway.get(MOVES)).get("moves"))
                    .hasSize(2)
                    .allMatch(move -> move.get("state").asString().equals("copying"));
        } finally {
            call(gateway -> gateway.patch(MOVES, "{\"bytes_per_second\": null}"));
        }
        awaitNoMoves();
    }

    @Test
    void theFactorGoesUpAndDownAndALeaderMovesAwayUnderLoad() {
        TopicClient orders = cluster.createTopic("orders", 2, 1);
        Path folder = Path.of(
                cluster.entry("broker-1").get("data_dir").asString(),
                call(gateway -> gateway.get(ORDERS)).get("id").asString() + "-0");
        assertThat(folder).exists();
        assertThat(call(gateway -> gateway.get("/v1/brokers/1/impact"))
                        .at("/would_go_offline/0/topic")
                        .asString())
                .isEqualTo("orders");

        Load.unnoticed(cluster, "orders", load -> {
            load.during("factor 1 to 3", MovesIT::growUnderAThrottle);
            assertThat(call(gateway -> gateway.get(ORDERS)).at("/partitions/0/isr"))
                    .hasSize(3);
            load.during("factor 3 to 2", () -> setFactor(2));
            load.during("the leader moves away", () -> {
                call(gateway -> gateway.put(ORDERS + "/partitions/0/replicas", "{\"replicas\": [3, 2]}"));
                awaitNoMoves();
            });
        });

        assertThat(orders.partitions())
                .extracting(PartitionState::leader)
                .first()
                .isEqualTo(Optional.of(3));
        assertThat(orders.replicasAreIdentical()).isTrue();
        await().atMost(Duration.ofMinutes(1)).until(() -> !Files.exists(folder));
    }
}
