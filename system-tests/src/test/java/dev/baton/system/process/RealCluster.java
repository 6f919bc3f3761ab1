package dev.baton.system.process;

import dev.baton.cli.cluster.Ports;
import dev.baton.cli.exit.Cleanup;
import dev.baton.cli.http.Connection;
import dev.baton.cli.http.Reply;
import dev.baton.cli.traffic.TopicClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A cluster of real processes that a test class shares. Each test finds all nodes running and no topic. The folder,
 * with the nodes' logs, stays in {@code target/clusters} if a test fails.
 */
final class RealCluster implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
    private final int brokers;
    private final int controllers;
    private final int port = Ports.freeBlock();
    private final List<TopicClient> clients = new ArrayList<>();
    private Path dir;
    private Cleanup shutdown;
    private boolean failed;

    RealCluster(int brokers, int controllers) {
        this.brokers = brokers;
        this.controllers = controllers;
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        String prefix = context.getRequiredTestClass().getSimpleName() + "-";
        dir = Files.createTempDirectory(Files.createDirectories(Invocation.CLUSTERS), prefix);
        shutdown = Cleanup.of(() -> begin("down").exitCode());
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        baton("up", "--detach", "--port=" + port, "--brokers=" + brokers, "--controllers=" + controllers);
        for (JsonNode topic : get("gateway-1", "/v1/topics").orFail().json().get("topics")) {
            call(
                            "gateway-1",
                            gateway -> gateway.delete(
                                    "/v1/topics/" + topic.get("name").asString()))
                    .orFail();
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        clients.forEach(TopicClient::close);
        clients.clear();
        if (context.getExecutionException().isPresent()) {
            failed = true;
            System.out.println("The nodes' logs are in " + dir.resolve("logs"));
        }
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        shutdown.close();
        if (!failed) {
            FileSystemUtils.deleteRecursively(dir);
        }
    }

    /** Runs a launcher command on this cluster, which must succeed. */
    String baton(String... words) {
        return begin(words).output();
    }

    Invocation begin(String... words) {
        return Invocation.begin(
                Stream.concat(Stream.of(words), Stream.of("--dir=" + dir)).toList());
    }

    void node(String action, String name) {
        baton("node", action, name);
    }

    /** Starts a broker, and waits until it is in sync and leads again. */
    void rejoin(String broker, TopicClient topic) {
        node("start", broker);
        topic.awaitSettled();
    }

    TopicClient topic(String name) {
        TopicClient client = new TopicClient(url("gateway-1"), name);
        clients.add(client);
        return client;
    }

    TopicClient createTopic(String name, int partitions, int replicationFactor) {
        TopicClient topic = topic(name);
        topic.create(partitions, replicationFactor);
        return topic;
    }

    Reply get(String node, String path) {
        return call(node, connection -> connection.get(path));
    }

    Reply post(String node, String path, String json) {
        return call(node, connection -> connection.post(path, json));
    }

    Path file() {
        return dir.resolve("cluster.json");
    }

    List<String> names() {
        return nodes().map(node -> node.get("name").asString()).toList();
    }

    URI url(String name) {
        return URI.create(entry(name).get("url").asString());
    }

    Optional<Long> pid(String name) {
        return Optional.of(entry(name).get("pid")).filter(JsonNode::isNumber).map(JsonNode::asLong);
    }

    private Reply call(String node, Function<Connection, Reply> request) {
        try (Connection connection = new Connection(url(node))) {
            return request.apply(connection);
        }
    }

    private JsonNode entry(String name) {
        return nodes().filter(node -> node.get("name").asString().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private Stream<JsonNode> nodes() {
        return JsonMapper.shared().readTree(file()).get("nodes").valueStream();
    }
}
