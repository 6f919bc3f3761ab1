package dev.baton.controller.folder;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.baton.protocol.message.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.zip.CRC32C;

/** A file that is replaced whole or not at all, and that shows damage: a CRC-32C, then one value in wire format. */
public final class SealedFile {

    private SealedFile() {}

    public static byte[] seal(Object value) {
        byte[] body = Wire.encode(value);
        return ByteBuffer.allocate(Integer.BYTES + body.length)
                .putInt(checksum(body, 0))
                .put(body)
                .array();
    }

    /** Empty if the bytes are not those that were sealed. */
    public static <T> Optional<T> unseal(byte[] bytes, Class<T> type) {
        if (bytes.length <= Integer.BYTES || ByteBuffer.wrap(bytes).getInt() != checksum(bytes, Integer.BYTES)) {
            return Optional.empty();
        }
        return Optional.of(Wire.decode(bytes, Integer.BYTES, bytes.length - Integer.BYTES, type));
    }

    /** Returns once the file and its name are on disk. */
    public static void write(Path file, byte[] sealed) throws IOException {
        Path unfinished = file.resolveSibling("unfinished.tmp");
        try (FileChannel channel = FileChannel.open(unfinished, CREATE, TRUNCATE_EXISTING, WRITE)) {
            ByteBuffer rest = ByteBuffer.wrap(sealed);
            while (rest.hasRemaining()) {
                channel.write(rest);
            }
            channel.force(true);
        }
        Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
        sync(requireNonNull(file.getParent()));
    }

    /** Fsyncs a file or a folder. */
    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, READ)) {
            channel.force(true);
        }
    }

    private static int checksum(byte[] bytes, int from) {
        var crc = new CRC32C();
        crc.update(bytes, from, bytes.length - from);
        return (int) crc.getValue();
    }
}
