package dev.baton.system.faults;

import dev.baton.cli.cluster.Installation;
import dev.baton.cli.exit.Failure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code system-tests/faults} runs. */
@Command(
        name = "system-tests/faults",
        description = "Runs a real cluster under faults, and checks all that its clients are told.")
public final class FaultsCommand implements Callable<Integer> {
    @Parameters(paramLabel = "LENGTH", description = "How long to inflict faults, such as 90s, 30m or 8h.")
    Duration length;

    @Option(names = "--seed", paramLabel = "N", description = "Repeats the faults of an earlier run.")
    long seed = ThreadLocalRandom.current().nextLong(1_000_000_000);

    @Option(
            names = "--faults",
            split = ",",
            paramLabel = "NAME",
            description = "Only these, of: ${COMPLETION-CANDIDATES}.")
    List<Fault> faults;

    @Option(names = "--help", usageHelp = true, description = "Shows this text.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new FaultsCommand())
                .registerConverter(Duration.class, FaultsCommand::parseLength)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        Path dir = Path.of(System.getProperty("baton.clusters"));
        try (Testbed testbed = new Testbed(Installation.current(), dir, Testbed.Shape.whole());
                FaultRun run = new FaultRun(testbed, seed)) {
            run.continueFor(length, faults == null ? List.of(Fault.values()) : faults);
            run.finish();
            return 0;
        } catch (AssertionError | Failure broken) {
            System.out.println("FAILED with seed " + seed + ": " + broken.getMessage());
            return 1;
        } finally {
            System.out.println("The history, and the nodes' logs and data, are in " + dir);
        }
    }

    private static Duration parseLength(String text) {
        if (!text.matches("\\d{1,6}[smh]")) {
            throw new CommandLine.TypeConversionException("write it as 90s, 30m or 8h, not '" + text + "'");
        }
        return Duration.parse("PT" + text);
    }
}
