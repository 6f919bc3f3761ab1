package dev.baton.cli;

import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code baton completion}. */
@Command(
        name = "completion",
        description = {"Prints a completion script for bash and zsh.", "Use it with: source <(baton completion)"})
final class CompletionCommand implements Runnable {
    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    CommandSpec command;

    @Override
    public void run() {
        CommandLine baton = command.root().commandLine();
        command.commandLine().getOut().println(AutoComplete.bash(baton.getCommandName(), baton));
    }
}
