package dev.baton.cli.cluster;

import static java.util.Objects.requireNonNull;

import dev.baton.cli.exit.Cleanup;
import dev.baton.cli.exit.Failure;
import dev.baton.cli.http.Connection;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code baton warm}. */
@Command(
        name = "warm",
        description = {
            "Makes local clusters start faster, until the next build or change of Java.",
            "It runs a throwaway cluster once, and keeps the classes that its nodes loaded in the JVM's own format."
        })
public final class WarmCommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    CommandSpec command;

    @Override
    public Integer call() throws IOException {
        PrintWriter out = command.commandLine().getOut();
        Installation installation = Installation.current();
        if (!Files.isWritable(installation.home())) {
            throw Failure.of("Cannot write to " + installation.home() + ". Run this as its owner.");
        }
        // Beside the archives, so that each appears whole or not at all.
        Path dir = Files.createTempDirectory(installation.home(), "warming-");
        var cluster = new LocalCluster(installation.recordingClasses(), dir, out);
        try (Cleanup cleanup = Cleanup.of(cluster::erase)) {
            cluster.up(unused -> new Plan(Ports.freeBlock(), 1, 1, 1, List.of(), Map.of()));
            exercise(cluster);
            cleanup.guard(cluster::down);
            for (Role role : Role.values()) {
                Path archive = installation.classArchive(role);
                Path recorded = dir.resolve(requireNonNull(archive.getFileName()));
                if (!Files.exists(recorded)) {
                    throw Failure.of("This JVM wrote no class archive. Clusters start all the same, only slower.");
                }
                Files.move(recorded, archive, StandardCopyOption.ATOMIC_MOVE);
            }
        }
        out.println("Done. The archives are in " + installation.home());
        return 0;
    }

    private static void exercise(LocalCluster cluster) {
        try (var gateway = new Connection(cluster.url("gateway-1"))) {
            gateway.put("/v1/topics/warm", "").orFail();
            gateway.post("/v1/topics/warm/records", "{\"key\": \"k\", \"value\": {}}")
                    .orFail();
            gateway.get("/v1/topics/warm/partitions/0/records").orFail();
            gateway.post("/v1/topics/warm/verify", "").orFail();
            gateway.delete("/v1/topics/warm").orFail();
        }
    }
}
