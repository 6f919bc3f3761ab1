package dev.baton.cli.controllers;

import dev.baton.cli.http.Connection;
import dev.baton.cli.http.GatewayOptions;
import dev.baton.cli.http.Reply;
import dev.baton.cli.output.Table;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** {@code baton cluster controllers}. */
@Command(name = "controllers", description = "Lists, adds and replaces controllers.")
public final class ControllersCommand {
    public static final String PATH = "/v1/cluster/controllers";

    /** Returns once they vote. */
    public static Reply add(Connection gateway, List<Integer> ids) {
        return gateway.post(PATH + "?timeout=60s", "{\"add\": " + ids + "}");
    }

    @Command(name = "list", description = "Shows the members, and the controllers that wait to become one.")
    void list(@Mixin GatewayOptions gateway) {
        show(gateway, gateway.call(connection -> connection.get(PATH + "?timeout=10s")));
    }

    @Command(name = "add", description = "Makes waiting controllers members, for a quorum of 3, 5 or 7.")
    void add(
            @Parameters(arity = "1..*", split = ",", paramLabel = "ID") List<Integer> ids,
            @Mixin GatewayOptions gateway) {
        show(gateway, gateway.call(connection -> add(connection, ids)));
    }

    @Command(name = "replace", description = "Puts a controller with an empty disk in the place of its former self.")
    void replace(@Parameters(paramLabel = "ID") int id, @Mixin GatewayOptions gateway) {
        show(gateway, gateway.call(connection -> connection.post(PATH + "/" + id + "/replace?timeout=60s", "")));
    }

    private static void show(GatewayOptions gateway, Reply reply) {
        var table = new Table("ID", "STATE", "URL");
        for (JsonNode member : reply.json().path("controllers")) {
            String state = member.path("active").asBoolean(false)
                    ? "active"
                    : member.path("down").asBoolean(false) ? "down" : "standby";
            table.row(member.path("id"), state, member.path("url"));
        }
        for (JsonNode newcomer : reply.json().path("waiting")) {
            table.row(newcomer.path("id"), "waiting", newcomer.path("url"));
        }
        gateway.output().print(reply.body(), table::print);
    }
}
