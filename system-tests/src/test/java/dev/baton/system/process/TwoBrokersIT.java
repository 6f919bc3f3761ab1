package dev.baton.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.http.Reply;
import dev.baton.cli.traffic.Entry;
import dev.baton.cli.traffic.PartitionState;
import dev.baton.cli.traffic.TopicClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TwoBrokersIT {
    @RegisterExtension
    static final RealCluster cluster = new RealCluster(2, 1);

    @Test
    void eitherBrokerIsKilledUnderLoadAndReturnsAsAnExactCopy() {
        TopicClient orders = cluster.createTopic("orders", 2, 2);
        assertThat(orders.partitions())
                .allMatch(PartitionState::isSettled)
                .extracting(PartitionState::replicas)
                .containsExactly(List.of(1, 2), List.of(2, 1));

        Load.unnoticed(cluster, "orders", load -> {
            for (int victim : List.of(1, 2)) {
                String broker = "broker-" + victim;
                int survivor = 3 - victim;
                load.during("SIGKILL of " + broker, () -> cluster.node("kill", broker));
                assertThat(orders.partitions()).allSatisfy(partition -> {
                    assertThat(partition.leader()).contains(survivor);
                    assertThat(partition.isr()).containsExactly(survivor);
                });
                load.during("Return of " + broker, () -> cluster.rejoin(broker, orders));
                assertThat(orders.replicasAreIdentical()).isTrue();
            }
        });
    }

    @Test
    void followerThatMissedWritesIsNotElected() {
        TopicClient orders = cluster.createTopic("orders", 1, 2);
        assertThat(orders.partitions().get(0).leader()).contains(1);
        cluster.node("kill", "broker-2");
        Entry onlyOnBroker1 = orders.write(0, 1);
        cluster.node("kill", "broker-1");
        cluster.node("start", "broker-2");

        Reply refusal = cluster.post("gateway-1", "/v1/topics/orders/records?timeout=5s", "{\"value\": 2}");

        assertThat(refusal.problem()).endsWith("(503 partition_offline)");
        assertThat(orders.partitions().get(0).leader()).isEmpty();
        cluster.rejoin("broker-1", orders);
        assertThat(orders.readAll()).containsExactly(onlyOnBroker1);
    }

    @Test
    void brokerServesWhatItLeadsAndNamesTheLeaderOfTheRest() {
        TopicClient orders = cluster.createTopic("orders", 1, 2);
        assertThat(orders.partitions().get(0).leader()).contains(1);
        String records = "/v1/topics/orders/partitions/0/records";

        cluster.post("broker-1", records, "{\"value\": 7}").orFail();

        assertThat(cluster.get("broker-1", records)
                        .orFail()
                        .json()
                        .at("/records/0/value")
                        .asInt())
                .isEqualTo(7);
        assertThat(List.of(cluster.get("broker-2", records), cluster.post("broker-2", records, "{\"value\": 8}")))
                .allSatisfy(reply -> {
                    assertThat(reply.problem()).endsWith("(421 not_leader)");
                    assertThat(reply.body()).contains("\"" + cluster.url("broker-1") + "\"");
                });
        assertThat(orders.readAll()).containsExactly(new Entry(0, 0, 7));
    }
}
