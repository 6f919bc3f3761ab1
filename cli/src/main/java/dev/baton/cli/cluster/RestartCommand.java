package dev.baton.cli.cluster;

import dev.baton.cli.exit.Failure;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code baton cluster restart}. */
@Command(
        name = "restart",
        description = "Restarts the nodes of a local cluster one at a time, each when that fails no request.",
        sortOptions = false)
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class RestartCommand implements Runnable {
    @Spec
    CommandSpec command;

    @Option(names = "--accept-downtime", description = "Also stops the nodes that nothing can stand in for.")
    boolean acceptDowntime;

    @Option(names = "--wait-seconds", paramLabel = "N", description = "How long each may take to be safe. Default: 120")
    int waitSeconds = 120;

    @Mixin
    FolderOption folder;

    @Override
    public void run() {
        if (waitSeconds < 0) {
            throw Failure.usage("--wait-seconds cannot be negative.");
        }
        new RollingRestart(
                        folder.cluster(command),
                        Duration.ofSeconds(waitSeconds),
                        command.commandLine().getOut())
                .run(acceptDowntime);
    }
}
