package dev.baton.controller;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Loopback ports for the servers that a test is about to start. */
public final class FreePorts {

    private FreePorts() {}

    public static List<Integer> take(int count) throws IOException {
        List<ServerSocket> held = new ArrayList<>();
        try {
            while (held.size() < count) {
                held.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
            }
            return held.stream().map(ServerSocket::getLocalPort).toList();
        } finally {
            for (ServerSocket socket : held) {
                socket.close();
            }
        }
    }

    /** The entries of {@code baton.quorum} for so many members. */
    public static List<String> quorum(int members) throws IOException {
        List<Integer> ports = take(2 * members);
        return IntStream.range(0, members)
                .mapToObj(index -> (index + 1) + "@127.0.0.1:" + ports.get(2 * index) + ":" + ports.get(2 * index + 1))
                .toList();
    }
}
