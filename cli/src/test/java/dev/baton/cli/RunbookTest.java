package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class RunbookTest {
    private static final Pattern COMMAND = Pattern.compile("(?m)(?:^|`)baton ([^`#\\n]+)");

    @Test
    void everyCommandInItExistsWithThoseOptions() throws IOException {
        String runbook = Files.readString(Path.of("../docs/operations.md"));

        assertThat(COMMAND.matcher(runbook)
                        .results()
                        .map(match -> match.group(1).strip()))
                .hasSizeGreaterThan(20)
                .allSatisfy(line -> assertThatCode(() -> Baton.commandLine().parseArgs(line.split(" ", -1)))
                        .as(line)
                        .doesNotThrowAnyException());
    }
}
