package dev.baton.cli.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.http.Connection;
import dev.baton.cli.http.GatewayOptions;
import dev.baton.cli.http.Reply;
import java.io.PrintWriter;
import java.net.URLEncoder;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** {@code baton topics}. */
@Command(name = "topics", description = "Lists, creates, describes and deletes topics.")
public final class TopicsCommand {
    private static final int CREATED = 201;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    CommandSpec command;

    @Command(description = "Prints the topics' names, one a line.")
    void list(@Mixin GatewayOptions gateway) {
        Reply reply = call(gateway, connection -> connection.get("/v1/topics"));
        if (!gateway.json()) {
            reply.json()
                    .path("topics")
                    .forEach(topic -> out().println(topic.path("name").asString()));
        }
    }

    @Command(description = "Creates a topic, and returns once it takes writes.", sortOptions = false)
    void create(
            @Parameters(paramLabel = "TOPIC", description = "Letters, digits, '.', '_' and '-'") String topic,
            @Option(names = "--partitions", paramLabel = "N", description = "Default: 1") @Nullable Integer partitions,
            @Option(names = "--replication-factor", paramLabel = "N", description = "Default: the cluster's") @Nullable
                    Integer replicationFactor,
            @Option(names = "--config", paramLabel = "NAME=VALUE", description = "Such as retention.ms=86400000")
                    @Nullable
                    Map<String, Long> config,
            @Mixin GatewayOptions gateway) {
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        if (partitions != null) {
            body.put("partitions", partitions);
        }
        if (replicationFactor != null) {
            body.put("replication_factor", replicationFactor);
        }
        if (config != null) {
            ObjectNode settings = body.putObject("config");
            config.forEach(settings::put);
        }
        Reply reply = call(gateway, connection -> connection.put(path(topic), body.toString()));
        if (!gateway.json()) {
            out().println(
                            reply.status() == CREATED
                                    ? "Created topic " + topic + "."
                                    : "Topic " + topic + " exists already.");
        }
    }

    @Command(description = "Shows each partition's leader, replicas and in-sync replicas.")
    void describe(
            @Parameters(paramLabel = "TOPIC", description = "The topic's name") String topic,
            @Mixin GatewayOptions gateway) {
        Reply reply = call(
                gateway, connection -> gateway.json() ? connection.get(path(topic)) : connection.getText(path(topic)));
        if (!gateway.json()) {
            reply.body().lines().forEach(out()::println);
        }
    }

    @Command(description = "Deletes a topic and all its records.")
    void delete(
            @Parameters(paramLabel = "TOPIC", description = "The topic's name") String topic,
            @Mixin GatewayOptions gateway) {
        call(gateway, connection -> connection.delete(path(topic)));
        if (!gateway.json()) {
            out().println("Deleted topic " + topic + ".");
        }
    }

    /** Prints the reply if JSON was asked for. */
    private Reply call(GatewayOptions gateway, Function<Connection, Reply> request) {
        try (Connection connection = gateway.connect()) {
            Reply reply = request.apply(connection).orFail();
            if (gateway.json()) {
                out().println(reply.body().isBlank() ? "{}" : reply.body().strip());
            }
            return reply;
        }
    }

    private static String path(String topic) {
        // However these are encoded, a server takes them for another route.
        if (topic.isEmpty() || topic.equals(".") || topic.equals("..")) {
            throw Failure.usage("A topic cannot be named '" + topic + "'. Use letters, digits, '.', '_' and '-'.");
        }
        return "/v1/topics/" + URLEncoder.encode(topic, UTF_8).replace("+", "%20");
    }

    private PrintWriter out() {
        return command.commandLine().getOut();
    }
}
