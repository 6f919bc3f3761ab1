package dev.baton.cli.topics;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.http.GatewayOptions;
import dev.baton.cli.http.Reply;
import dev.baton.cli.http.Urls;
import dev.baton.cli.output.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** {@code baton topics verify}. */
@Command(name = "verify", description = "Has each replica hash what is on its disk. Exits with 1 unless all agree.")
final class VerifyCommand implements Runnable {
    @Parameters(paramLabel = "TOPIC", description = "The topic's name")
    String topic = "";

    @Mixin
    GatewayOptions gateway = new GatewayOptions();

    @Override
    public void run() {
        Reply reply = gateway.call(connection -> connection.post(Urls.topic(topic) + "/verify", ""));
        var table = new Table("PARTITION", "START", "END", "BROKER", "SHA-256");
        for (JsonNode partition : reply.json().path("partitions")) {
            for (JsonNode copy : partition.path("replicas")) {
                table.row(
                        partition.path("partition"),
                        partition.path("start_offset"),
                        partition.path("end_offset"),
                        copy.path("broker"),
                        copy.path(copy.path("sha256").isString() ? "sha256" : "error"));
            }
        }
        boolean identical = reply.json().path("identical").asBoolean(false);
        gateway.output().print(reply.body(), out -> {
            table.print(out);
            if (identical) {
                out.println("All replicas are identical.");
            }
        });
        if (!identical) {
            throw Failure.of("Some replicas differ, or could not be compared.");
        }
    }
}
