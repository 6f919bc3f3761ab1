package dev.baton.cli.operations;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.http.GatewayOptions;
import dev.baton.cli.http.Reply;
import dev.baton.cli.http.Urls;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The subcommands of {@code baton cluster} that start, show, cancel and limit moves. */
public final class MoveCommands {

    private MoveCommands() {}

    /** {@code baton cluster rebalance}. */
    @Command(
            name = "rebalance",
            description = "Spreads replicas over racks, and evens out replicas and leaders, by the fewest moves.",
            sortOptions = false)
    public static final class Rebalance implements Runnable {
        @Option(names = "--dry-run", description = MoveReports.DRY_RUN)
        boolean dryRun;

        @Option(names = "--wait", description = MoveReports.WAIT)
        boolean wait;

        @Mixin
        GatewayOptions gateway = new GatewayOptions();

        @Override
        public void run() {
            MoveReports.planned(
                    gateway,
                    gateway.call(connection -> connection.post("/v1/cluster/rebalance?dry_run=" + dryRun, "")),
                    wait);
        }
    }

    /** {@code baton cluster moves}. */
    @Command(name = "moves", description = "Shows the moves that are under way, and what holds any up.")
    public static final class Moves implements Runnable {
        @Option(names = "--wait", description = MoveReports.WAIT)
        boolean wait;

        @Mixin
        GatewayOptions gateway = new GatewayOptions();

        @Override
        public void run() {
            Reply reply = gateway.call(connection -> connection.get(MoveReports.MOVES));
            gateway.output().print(reply.body(), out -> MoveReports.progress(reply.json(), out));
            if (wait && !reply.json().path("moves").isEmpty()) {
                MoveReports.await(gateway, any -> true);
            }
        }
    }

    /** {@code baton cluster cancel}. */
    @Command(name = "cancel", description = "Cancels all moves, or a topic's, or a partition's.")
    public static final class Cancel implements Runnable {
        @Parameters(arity = "0..1", paramLabel = "TOPIC", description = "Default: every topic")
        @Nullable
        String topic;

        @Parameters(arity = "0..1", paramLabel = "N", description = "Default: every partition")
        @Nullable
        Integer partition;

        @Mixin
        GatewayOptions gateway = new GatewayOptions();

        @Override
        public void run() {
            String query = (topic == null ? "" : "?topic=" + Urls.encode(topic))
                    + (partition == null ? "" : "&partition=" + partition);
            MoveReports.cancelled(
                    gateway, gateway.call(connection -> connection.delete(MoveReports.MOVES + query)), "");
        }
    }

    /** {@code baton cluster throttle}. */
    @Command(name = "throttle", description = "Limits moves, also those that are under way.")
    public static final class Throttle implements Runnable {
        @Parameters(
                arity = "0..1",
                paramLabel = "RATE",
                description = "What each broker may send to new copies in a second, such as 20MB, or 'off'")
        @Nullable
        String rate;

        @Option(names = "--max-in-flight", paramLabel = "N", description = "How many partitions are copied at a time")
        @Nullable
        Integer maxInFlight;

        @Mixin
        GatewayOptions gateway = new GatewayOptions();

        @Override
        public void run() {
            ObjectNode body = JsonNodeFactory.instance.objectNode();
            if (rate != null) {
                body.put("bytes_per_second", rate.equalsIgnoreCase("off") ? null : Long.valueOf(Sizes.parseRate(rate)));
            }
            if (maxInFlight != null) {
                body.put("max_in_flight", maxInFlight);
            }
            if (body.isEmpty()) {
                throw Failure.usage("Give a RATE or --max-in-flight. 'baton cluster moves' shows the limits in force.");
            }
            Reply reply = gateway.call(connection -> connection.patch(MoveReports.MOVES, body.toString()));
            gateway.output().say(reply.body(), MoveReports.limits(reply.json()));
        }
    }
}
