package dev.baton.cli.demo;

import dev.baton.cli.cluster.LocalCluster;
import dev.baton.cli.exit.Cleanup;
import dev.baton.cli.traffic.Audit;
import dev.baton.cli.traffic.PartitionState;
import dev.baton.cli.traffic.TopicClient;
import dev.baton.cli.traffic.Traffic;
import java.io.PrintWriter;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/** Kills each of two brokers in turn under load, and tells what happens. */
final class Demo {
    static final int BROKERS = 2;
    private static final int WRITERS = 64;
    private static final String TOPIC = "orders";
    private static final String ROW = "  %-10s %-9s %-10s %s%n";

    private final LocalCluster cluster;
    private final Cleanup cleanup;
    private final PrintWriter out;

    Demo(LocalCluster cluster, Cleanup cleanup, PrintWriter out) {
        this.cluster = cluster;
        this.cleanup = cleanup;
        this.out = out;
    }

    /** Returns whether the promise held. */
    boolean run() {
        URI gateway = cluster.url("gateway-1");
        try (TopicClient topic = new TopicClient(gateway, TOPIC)) {
            topic.create(BROKERS, BROKERS);
            try (Traffic traffic = new Traffic(gateway, TOPIC, WRITERS)) {
                out.printf(
                        "Warming up %d writers on '%s', with readers beside them. No client retries.%n",
                        WRITERS, TOPIC);
                traffic.warmUp();
                printTable("Before:", topic);
                for (int id = 1; id <= BROKERS; id++) {
                    killAndRestart("broker-" + id, traffic, topic);
                }
                out.println("Reading the log back ...");
                return printCounts(traffic.finish(), topic.replicasAreIdentical());
            }
        }
    }

    private void killAndRestart(String broker, Traffic traffic, TopicClient topic) {
        out.println("Killing " + broker + " with SIGKILL ...");
        Duration failover = traffic.pauseDuring(() -> cleanup.guard(() -> cluster.kill(broker)));
        printTable("While %s is dead (slowest write %d ms):".formatted(broker, failover.toMillis()), topic);
        Duration rejoin = traffic.pauseDuring(() -> {
            cluster.start(broker);
            out.println("Waiting until it has caught up and leads again ...");
            topic.awaitSettled();
        });
        printTable("After %s is back (slowest write %d ms):".formatted(broker, rejoin.toMillis()), topic);
    }

    private void printTable(String title, TopicClient topic) {
        out.printf("%n%s%n", title);
        out.printf(ROW, "Partition", "Leader", "Follower", "In sync");
        for (PartitionState state : topic.partitions()) {
            out.printf(
                    ROW,
                    state.partition(),
                    state.leader().map(Demo::name).orElse("none"),
                    names(state.followers()),
                    names(state.isr()));
        }
        out.println();
    }

    private boolean printCounts(Audit audit, boolean identical) {
        out.println();
        printCount("replicas", identical ? "identical" : "DIFFERENT");
        printCount("written", audit.written());
        printCount("lost", audit.lost());
        printCount("duplicated", audit.duplicated());
        printCount("misread", audit.misread());
        printCount("failed", audit.failures().size());
        printCount("longest pause", audit.longestPause().toMillis() + " ms");
        audit.failures().stream().findFirst().ifPresent(reason -> printCount("first failure", reason));
        return audit.isClean() && identical;
    }

    private void printCount(String label, Object value) {
        out.printf("  %-14s %s%n", label, value);
    }

    private static String names(List<Integer> brokers) {
        return brokers.stream().map(Demo::name).collect(Collectors.joining(", "));
    }

    private static String name(int broker) {
        return "broker-" + broker;
    }
}
