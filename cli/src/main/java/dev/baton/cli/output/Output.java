package dev.baton.cli.output;

import java.io.PrintWriter;
import java.util.function.Consumer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A mixin that adds {@code --json}, and prints a result for a script or for a person. */
public final class Output {
    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    CommandSpec command;

    @Option(names = "--json", description = "Prints JSON, for scripts.")
    boolean json;

    public boolean json() {
        return json;
    }

    /** Prints the JSON if it was asked for, and else lets the caller write for people. */
    public void print(String jsonText, Consumer<PrintWriter> forPeople) {
        PrintWriter out = command.commandLine().getOut();
        if (json) {
            out.println(jsonText.isBlank() ? "{}" : jsonText.strip());
        } else {
            forPeople.accept(out);
        }
        out.flush();
    }

    /** The same, where one sentence does for people. */
    public void say(String jsonText, String sentence) {
        print(jsonText, out -> out.println(Terminal.harmless(sentence)));
    }

    /** Goes to standard error, with or without {@code --json}. */
    public void warn(String sentence) {
        command.commandLine().getErr().println("baton: " + Terminal.harmless(sentence));
    }
}
