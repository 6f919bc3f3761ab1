package dev.baton.system.faults;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Tells which of our nodes made a connection. All call from one address, so only Linux's /proc knows. */
final class Callers {
    private static final int LOCAL_ADDRESS = 1;
    private static final int REMOTE_ADDRESS = 2;
    private static final int INODE = 9;

    private final List<NodeProcess> nodes;

    Callers(List<NodeProcess> nodes) {
        this.nodes = nodes;
    }

    /** Empty if the caller has closed its end. */
    Optional<NodeProcess> of(Socket accepted) throws IOException {
        String from = ":%04X".formatted(accepted.getPort());
        String to = ":%04X".formatted(accepted.getLocalPort());
        Set<String> sockets = new HashSet<>();
        for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
            for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
                if (line.contains(from)) {
                    String[] row = line.strip().split(" +", -1);
                    if (row[LOCAL_ADDRESS].endsWith(from) && row[REMOTE_ADDRESS].endsWith(to)) {
                        sockets.add("socket:[" + row[INODE] + "]");
                    }
                }
            }
        }
        return nodes.stream()
                .filter(node -> node.pid().filter(pid -> holdsAny(pid, sockets)).isPresent())
                .findFirst();
    }

    private static boolean holdsAny(long pid, Set<String> sockets) {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc", Long.toString(pid), "fd"))) {
            return descriptors
                    .flatMap(descriptor -> target(descriptor).stream())
                    .anyMatch(sockets::contains);
        } catch (IOException | UncheckedIOException died) {
            return false;
        }
    }

    private static Optional<String> target(Path descriptor) {
        try {
            return Optional.of(Files.readSymbolicLink(descriptor).toString());
        } catch (IOException closed) {
            return Optional.empty();
        }
    }
}
