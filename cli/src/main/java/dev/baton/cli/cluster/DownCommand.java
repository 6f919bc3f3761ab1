package dev.baton.cli.cluster;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code baton down}. */
@Command(name = "down", description = "Stops a local cluster and keeps its data.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class DownCommand implements Runnable {
    @Spec
    CommandSpec command;

    @Mixin
    FolderOption folder;

    @Override
    public void run() {
        LocalCluster cluster = folder.cluster(command);
        String outcome = cluster.down() == 0 ? "No node was running." : "Stopped.";
        command.commandLine()
                .getOut()
                .println(outcome + " The data stays in " + cluster.folder().dir());
    }
}
