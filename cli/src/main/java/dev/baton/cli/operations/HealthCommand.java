package dev.baton.cli.operations;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.http.GatewayOptions;
import dev.baton.cli.http.Reply;
import dev.baton.cli.output.Table;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.JsonNode;

/** {@code baton cluster health}. */
@Command(name = "health", description = "Asks every node for its health, with causes. Exits with 1 unless all are up.")
public final class HealthCommand implements Runnable {
    @Mixin
    GatewayOptions gateway = new GatewayOptions();

    @Override
    public void run() {
        Reply reply = gateway.call(connection -> connection.get("/v1/cluster/health"));
        JsonNode health = reply.json();
        var table = new Table("NODE", "STATUS", "CAUSE");
        for (JsonNode node : health.path("nodes")) {
            String causes =
                    node.path("causes").valueStream().map(JsonNode::asString).collect(Collectors.joining(" "));
            table.row(node.path("name"), node.path("status"), causes.isEmpty() ? null : causes);
        }
        gateway.output().print(reply.body(), table::print);
        if (!health.path("status").asString().equals("UP")) {
            throw Failure.of("Not every node is up.");
        }
    }
}
