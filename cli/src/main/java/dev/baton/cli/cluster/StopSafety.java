package dev.baton.cli.cluster;

import dev.baton.cli.controllers.ControllersCommand;
import dev.baton.cli.http.Connection;
import dev.baton.cli.http.Reply;
import dev.baton.cli.output.Terminal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Asks a gateway what speaks against stopping a node, now or ever. */
final class StopSafety {
    private static final int MAX_NAMED = 5;

    private final Connection gateway;
    private final int brokers;

    /** The topics that need every replica, so that waiting for them is of no use. */
    private final Set<String> hopeless = new HashSet<>();

    StopSafety(Connection gateway, int brokers) {
        this.gateway = gateway;
        this.brokers = brokers;
    }

    /** Each line says what to do. From then on, {@link #againstStopping} overlooks these. */
    List<String> neverSafe(int runningGateways) {
        List<String> lines = new ArrayList<>();
        if (brokers == 1) {
            lines.add("There is one broker. Add more: baton up --brokers 3");
        }
        for (JsonNode topic : gateway.get("/v1/topics").orFail().json().path("topics")) {
            String name = Terminal.harmless(topic.path("name").asString(""));
            int factor = topic.path("replication_factor").asInt(1);
            if (factor <= topic.path("config").path("min.insync.replicas").asInt(1)
                    && hopeless.add(name)
                    && hopeless.size() <= MAX_NAMED) {
                lines.add(
                        factor == 1
                                ? "Topic %s has one copy. Raise its factor: baton topics alter %s --replication-factor 2"
                                        .formatted(name, name)
                                : "Topic %s needs all its %d replicas for a write. Raise its factor, or lower min.insync.replicas."
                                        .formatted(name, factor));
            }
        }
        if (hopeless.size() > MAX_NAMED) {
            lines.add("The same holds for " + (hopeless.size() - MAX_NAMED) + " more topics.");
        }
        if (runningGateways == 1) {
            lines.add("One gateway runs. Start a second, and have clients use both: baton up --gateways 2");
        }
        return lines;
    }

    List<Node> standbysFirst(List<Node> controllers) {
        List<Integer> active = idsWhere(gateway.get(ControllersCommand.PATH).orFail(), "active");
        return controllers.stream()
                .sorted(Comparator.comparing(node -> active.contains(node.id())))
                .toList();
    }

    Optional<String> againstQuorum() {
        Reply reply = gateway.get(ControllersCommand.PATH + "?timeout=2s");
        if (reply.status() == 503) {
            return Optional.of("no controller is active");
        }
        List<Integer> down = idsWhere(reply.orFail(), "down");
        return down.isEmpty() ? Optional.empty() : Optional.of("controllers " + down + " are down");
    }

    Optional<String> againstStopping(Node broker) {
        JsonNode impact =
                gateway.get("/v1/brokers/" + broker.id() + "/impact").orFail().json();
        if (impact.path("safe_to_stop").asBoolean(false)) {
            return Optional.empty();
        }
        List<String> atRisk = Stream.of("would_go_offline", "would_refuse_writes")
                .flatMap(list -> impact.path(list).valueStream())
                .filter(each ->
                        brokers > 1 && !hopeless.contains(each.path("topic").asString("")))
                .map(each -> Terminal.harmless(each.path("topic").asString("")) + "-" + each.path("partition"))
                .limit(MAX_NAMED)
                .toList();
        return atRisk.isEmpty()
                ? Optional.empty()
                : Optional.of("partitions such as " + atRisk + " cannot do without " + broker.name());
    }

    private static List<Integer> idsWhere(Reply quorum, String flag) {
        return quorum.json()
                .path("controllers")
                .valueStream()
                .filter(each -> each.path(flag).asBoolean(false))
                .map(each -> each.path("id").asInt(0))
                .toList();
    }
}
