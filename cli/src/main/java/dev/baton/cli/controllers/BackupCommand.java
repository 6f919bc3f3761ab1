package dev.baton.cli.controllers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.http.GatewayOptions;
import dev.baton.cli.http.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code baton cluster backup}. */
@Command(name = "backup", description = "Saves the metadata, but no records, to a file.", sortOptions = false)
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class BackupCommand implements Runnable {
    private static final String FORMAT = "baton-metadata-backup";
    private static final int HEAD_BYTES = 256;

    @Parameters(paramLabel = "FILE", description = "An earlier backup there is replaced, whole or not at all.")
    Path file;

    @Option(names = "--last-seen", description = "Takes what the gateway saw last, which needs no controller.")
    boolean lastSeen;

    @Mixin
    GatewayOptions gateway = new GatewayOptions();

    @Override
    public void run() {
        try {
            requireNothingElseThere();
            Reply reply = gateway.call(connection -> connection.get("/v1/cluster/backup?last_seen=" + lastSeen));
            JsonNode backup = reply.json();
            if (!(backup instanceof ObjectNode fields)
                    || !backup.path("format").asString("").equals(FORMAT)) {
                throw Failure.of("The answer is not a backup. Check --url or BATON_URL.");
            }
            save(reply.body().getBytes(UTF_8));
            gateway.output()
                    .say(
                            fields.without("content").toString(),
                            "Saved %s topics of cluster %s, at metadata version %s, to %s"
                                    .formatted(
                                            backup.path("topics"),
                                            backup.path("cluster_id").asString(""),
                                            backup.path("metadata_version"),
                                            file));
        } catch (IOException failed) {
            throw Failure.of("Cannot write %s (%s). Name a file in a folder that exists.".formatted(file, failed));
        }
    }

    private void requireNothingElseThere() throws IOException {
        if (!Files.exists(file)) {
            return;
        }
        if (!Files.isRegularFile(file)) {
            throw Failure.usage(file + " is not a file. Name the file to write, such as metadata.json.");
        }
        try (InputStream in = Files.newInputStream(file)) {
            String head = new String(in.readNBytes(HEAD_BYTES), ISO_8859_1);
            if (!head.isEmpty() && !head.contains(FORMAT)) {
                throw Failure.usage(file + " exists and is not a backup. Remove it, or name another file.");
            }
        }
    }

    private void save(byte[] content) throws IOException {
        Path folder = requireNonNull(file.toAbsolutePath().getParent());
        Path draft = Files.createTempFile(folder, ".backup", "");
        try {
            Files.write(draft, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        try (FileChannel names = FileChannel.open(folder)) {
            names.force(true);
        }
    }
}
