package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.http.FakeGateway;
import dev.baton.cli.http.Reply;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupCommandsTest {
    private static final String BACKUP = "{\"format\":\"baton-metadata-backup\",\"topics\":2,\"content\":\"AQ==\"}\n";

    @TempDir
    Path folder;

    private final StringWriter printed = new StringWriter();
    private final List<FakeGateway.Request> requests = new ArrayList<>();

    private int run(Reply answer, String command, Path file) throws IOException {
        try (var gateway = new FakeGateway(request -> {
            requests.add(request);
            return Optional.of(answer);
        })) {
            return Baton.commandLine()
                    .setOut(new PrintWriter(printed, true))
                    .setErr(new PrintWriter(printed, true))
                    .execute("cluster", command, file.toString(), "--url=" + gateway.url());
        }
    }

    @Test
    void aBackupReplacesAnEarlierOneOnlyOnceItHasArrivedAndNeverAnotherFile() throws IOException {
        Path file = Files.writeString(folder.resolve("my backup.json"), BACKUP.replace("2", "1"));
        assertThat(run(new Reply(503, "{\"code\":\"no_controller\",\"detail\":\"None.\"}"), "backup", file))
                .isOne();
        assertThat(run(new Reply(200, "{}"), "backup", file)).isOne();
        assertThat(file).hasContent(BACKUP.replace("2", "1"));

        assertThat(run(new Reply(200, BACKUP), "backup", file)).isZero();
        assertThat(file).hasContent(BACKUP);

        Path notes = Files.writeString(folder.resolve("notes.txt"), "mine");
        assertThat(run(new Reply(200, BACKUP), "backup", notes)).isEqualTo(2);
        assertThat(notes).hasContent("mine");
        assertThat(folder.toFile().list()).hasSize(2);
    }

    @Test
    void aRestoreThatNeedsTheOperatorFailsWithItsReasons() throws IOException {
        var status = new Reply(200, """
                {"complete": false, "awaited_brokers": [], "offline_partitions": 1, "notes": ["Topic audit is adopted."],
                 "partitions": [{"topic": "orders", "partition": 0, "needs_operator": true, "reason": "They diverge."}]}
                """);

        assertThat(run(status, "restore", Files.writeString(folder.resolve("backup.json"), BACKUP)))
                .isOne();

        assertThat(requests.get(0).body()).isEqualTo(BACKUP);
        assertThat(printed.toString())
                .contains("audit is adopted", "They diverge.", "partition election", "not complete");
    }

    @Test
    void aMissingFileIsNamedBeforeAnythingIsSent() throws IOException {
        assertThat(run(new Reply(200, "{}"), "restore", folder.resolve("absent.json")))
                .isEqualTo(2);

        assertThat(printed.toString()).contains("Cannot read", "absent.json");
        assertThat(requests).isEmpty();
    }
}
