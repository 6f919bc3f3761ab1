package dev.baton.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.cluster.Role;
import dev.baton.cli.http.Connection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.util.FileSystemUtils;

/** The histories that need real Ratis members in real processes. They share one cluster and one history. */
@Tag("full")
class ControllerHistoriesIT {
    /** Long enough that a busy machine gets no broker fenced. */
    private static final Duration FENCE_AFTER = Duration.ofSeconds(8);

    private static Path dir;
    private static Testbed testbed;
    private static Workload workload;
    private static Progress progress;

    @BeforeAll
    static void startUnderTraffic() throws IOException {
        dir = Testbed.newFolder(ControllerHistoriesIT.class);
        testbed = new Testbed(
                Testbed.built(), dir, Testbed.Shape.whole("baton.fence-after=" + FENCE_AFTER.toSeconds() + "s"));
        testbed.open();
        workload = new Workload(testbed, new SplittableRandom(1), List.of(Duration.ofSeconds(100)));
        progress = new Progress(testbed, workload);
        progress.demand();
    }

    @AfterEach
    void endsWhole() {
        progress.demand();
    }

    @AfterAll
    static void stop() {
        try {
            progress.demandAtTheEnd();
        } finally {
            testbed.close();
        }
    }

    @Test
    void history10ControllerWithADamagedFileStaysOutAndNoTopicIsDeleted() throws IOException {
        NodeProcess controller = testbed.activeController();
        controller.stop();

        for (String name : List.of("snapshot-\\d+", "identity")) {
            Path file = files(controller, name).get(0);
            Nemesis.flipBit(file, Files.size(file) / 2, 0);
            try {
                assertThat(controller.startInVain()).isNotZero();
            } finally {
                Nemesis.flipBit(file, Files.size(file) / 2, 0);
            }
            assertThat(controller.log()).contains(file.getFileName() + " is damaged");
            workload.awaitWrites();
        }
    }

    @Test
    void history14ActiveControllerAndALeaderDieTogetherAndNoClientSeesAnError() {
        Map<String, Long> errorsBefore = errors();

        NodeProcess.kill(List.of(testbed.activeController(), testbed.leader(0)));
        workload.awaitWrites();
        progress.demand();

        assertThat(errors()).isEqualTo(errorsBefore);
    }

    @Test
    void history15TrafficOutlastsTheQuorumAndNobodyIsFencedOnItsReturn() {
        testbed.journal.await(() -> testbed.partitions().stream()
                .filter(row -> !row.path("leader").equals(row.at("/replicas/0")))
                .map(row -> "the preferred replica does not lead " + row)
                .findAny());
        List<String> before = leadership();
        Map<String, Long> errorsBefore = errors();
        NodeProcess survivor = testbed.activeController();

        // The survivor remembers when it last heard each broker, and must not hold the outage against them.
        NodeProcess.kill(testbed.nodes(Role.CONTROLLER).stream()
                .filter(controller -> !controller.equals(survivor))
                .toList());
        testbed.journal.pause(FENCE_AFTER);
        workload.awaitWrites();
        testbed.heal();
        testbed.activeController();
        testbed.journal.pause(FENCE_AFTER.plusSeconds(1));

        assertThat(leadership()).isEqualTo(before);
        assertThat(errors()).isEqualTo(errorsBefore);
    }

    @Test
    void history17BrokersRefuseControllersThatCameBackEmptyAndDeleteNothing() throws IOException {
        List<NodeProcess> controllers = testbed.nodes(Role.CONTROLLER);
        List<NodeProcess> brokers = testbed.nodes(Role.BROKER);
        Map<Path, Long> segmentBytes = new TreeMap<>();
        for (NodeProcess broker : brokers) {
            files(broker, "\\d+\\.log")
                    .forEach(file -> segmentBytes.put(file, file.toFile().length()));
        }
        NodeProcess.kill(controllers);
        for (NodeProcess controller : controllers) {
            Files.move(controller.dataDir(), dir.resolve(controller + ".backup"));
        }

        controllers.forEach(NodeProcess::start);
        brokers.forEach(ControllerHistoriesIT::awaitRefusal);
        NodeProcess restarted = brokers.get(0);
        restarted.kill();
        restarted.start();
        awaitRefusal(restarted);

        assertThat(restarted.isLive()).isFalse();
        assertThat(segmentBytes)
                .isNotEmpty()
                .allSatisfy((file, bytes) -> assertThat(file.toFile().length()).isGreaterThanOrEqualTo(bytes));
        NodeProcess.kill(controllers);
        for (NodeProcess controller : controllers) {
            FileSystemUtils.deleteRecursively(controller.dataDir());
            Files.move(dir.resolve(controller + ".backup"), controller.dataDir());
        }
    }

    private static void awaitRefusal(NodeProcess broker) {
        testbed.journal.await(() -> {
            try (Connection connection = new Connection(broker.url())) {
                return Optional.of(connection.get("/actuator/health").body())
                        .filter(health -> !health.contains("but these controllers run cluster"));
            }
        });
    }

    private static List<String> leadership() {
        return testbed.partitions().stream()
                .map(row -> row.get("leader") + " in epoch " + row.get("leader_epoch") + " with " + row.get("isr"))
                .toList();
    }

    private static Map<String, Long> errors() {
        Map<String, Long> errors = new TreeMap<>(testbed.journal.counts());
        errors.keySet().removeIf(what -> !what.startsWith("errors"));
        return errors;
    }

    private static List<Path> files(NodeProcess node, String namePattern) {
        return Nemesis.filesIn(node.dataDir().toFile())
                .filter(file -> file.getFileName().toString().matches(namePattern))
                .toList();
    }
}
