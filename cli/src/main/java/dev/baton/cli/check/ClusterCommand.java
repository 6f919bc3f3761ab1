package dev.baton.cli.check;

import picocli.CommandLine.Command;

/** {@code baton cluster}. */
@Command(name = "cluster", description = "Examines a running cluster.", subcommands = CheckCommand.class)
public final class ClusterCommand {}
