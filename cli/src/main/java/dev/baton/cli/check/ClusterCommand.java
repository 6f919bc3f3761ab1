package dev.baton.cli.check;

import dev.baton.cli.cluster.RestartCommand;
import dev.baton.cli.controllers.BackupCommand;
import dev.baton.cli.controllers.ControllersCommand;
import dev.baton.cli.controllers.RestoreCommand;
import dev.baton.cli.operations.HealthCommand;
import dev.baton.cli.operations.MoveCommands;
import dev.baton.cli.operations.StatusCommands;
import picocli.CommandLine.Command;

/** {@code baton cluster}. */
@Command(
        name = "cluster",
        description = "Examines, changes and backs up a running cluster.",
        subcommands = {
            StatusCommands.Status.class,
            HealthCommand.class,
            StatusCommands.Events.class,
            CheckCommand.class,
            MoveCommands.Rebalance.class,
            MoveCommands.Moves.class,
            MoveCommands.Cancel.class,
            MoveCommands.Throttle.class,
            ControllersCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            RestartCommand.class
        })
public final class ClusterCommand {}
