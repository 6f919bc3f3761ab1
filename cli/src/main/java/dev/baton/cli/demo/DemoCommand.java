package dev.baton.cli.demo;

import dev.baton.cli.cluster.Installation;
import dev.baton.cli.cluster.LocalCluster;
import dev.baton.cli.cluster.Plan;
import dev.baton.cli.cluster.Ports;
import dev.baton.cli.exit.Cleanup;
import dev.baton.cli.exit.Failure;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code baton demo}. */
@Command(
        name = "demo",
        description = "Kills each broker of a throwaway cluster under load, and counts what clients noticed.")
public final class DemoCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    CommandSpec command;

    @Override
    public Integer call() throws IOException {
        PrintWriter out = command.commandLine().getOut();
        Installation installation = Installation.current();
        Plan plan = new Plan(Ports.freeBlock(), Demo.BROKERS, 1, 1, List.of(), Map.of());
        Path dir = Files.createTempDirectory("baton-demo-");
        LocalCluster cluster = new LocalCluster(installation, dir, out);
        try (Cleanup cleanup = Cleanup.of(cluster::erase)) {
            cluster.up(unused -> plan);
            if (!new Demo(cluster, cleanup, out).run()) {
                throw Failure.of("The cluster broke its promise: see the counts above.");
            }
            return 0;
        }
    }
}
