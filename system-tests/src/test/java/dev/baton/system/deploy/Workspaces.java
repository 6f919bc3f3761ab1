package dev.baton.system.deploy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDirFactory;

/** Puts a test's folder beside those of the other clusters, where a failed run's logs are looked for. */
final class Workspaces implements TempDirFactory {
    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext test) throws IOException {
        Path clusters = Files.createDirectories(Path.of(System.getProperty("baton.clusters")));
        return Files.createTempDirectory(clusters, test.getRequiredTestClass().getSimpleName() + "-");
    }
}
