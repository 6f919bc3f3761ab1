package dev.baton.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.traffic.Entry;
import dev.baton.cli.traffic.TopicClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ThreeControllersIT {
    @RegisterExtension
    static final RealCluster cluster = new RealCluster(3, 3);

    @Test
    void activeControllerDiesThenALeaderThenEveryNode() {
        TopicClient orders = cluster.createTopic("orders", 3, 3);
        cluster.createTopic("idle", 2, 2);
        Load.unnoticed(cluster, "orders", load -> {
            String controller = activeController();
            load.during("SIGKILL of the active controller", () -> cluster.node("kill", controller));
            load.during("SIGKILL of a leader after it", () -> cluster.node("kill", "broker-1"));
            assertThat(activeController()).isNotEqualTo(controller);
        });
        List<Entry> before = orders.readAll();

        List<ProcessHandle> survivors = cluster.names().stream()
                .flatMap(name -> cluster.pid(name).flatMap(ProcessHandle::of).stream())
                .toList();
        assertThat(survivors).hasSize(5);
        survivors.forEach(ProcessHandle::destroyForcibly);
        cluster.baton("down");
        cluster.baton("up", "--detach");

        TopicClient restarted = cluster.topic("orders");
        restarted.awaitSettled();
        assertThat(restarted.readAll()).isEqualTo(before);
        assertThat(restarted.replicasAreIdentical()).isTrue();
        assertThat(cluster.topic("idle").partitions()).hasSize(2);
    }

    private static String activeController() {
        return cluster.get("gateway-1", "/v1/cluster")
                .orFail()
                .json()
                .get("controllers")
                .valueStream()
                .filter(controller -> controller.get("active").asBoolean())
                .map(controller -> "controller-" + controller.get("id").asInt())
                .findFirst()
                .orElse("none");
    }
}
