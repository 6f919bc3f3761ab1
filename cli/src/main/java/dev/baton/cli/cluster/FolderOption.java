package dev.baton.cli.cluster;

import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The option that picks a local cluster. */
final class FolderOption {
    private static final Path DEFAULT = Path.of(".baton");

    @Option(names = "--dir", paramLabel = "DIR", description = "The cluster's folder. Default: .baton")
    Path dir = DEFAULT;

    LocalCluster cluster(CommandSpec command) {
        return new LocalCluster(
                Installation.current(), dir, command.commandLine().getOut());
    }

    /** This option as it would be typed again, with a space before it. */
    String asTyped() {
        return dir.equals(DEFAULT) ? "" : " --dir '" + dir.toString().replace("'", "'\\''") + "'";
    }
}
