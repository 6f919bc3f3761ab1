package dev.baton.system.commands;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands before a gateway on loopback, and can lose the reply to a request that the gateway has carried out. */
final class Tripwire implements AutoCloseable {
    private final ServerSocket front = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicInteger repliesToGo = new AtomicInteger();
    private volatile Runnable onTrip = () -> {};

    Tripwire(URI gateway) throws IOException {
        inBackground(() -> {
            while (true) {
                Socket client = front.accept();
                Socket server = new Socket(gateway.getHost(), gateway.getPort());
                sockets.addAll(List.of(client, server));
                inBackground(() -> relay(client, server, false));
                inBackground(() -> relay(server, client, true));
            }
        });
    }

    String url() {
        return "http://127.0.0.1:" + front.getLocalPort();
    }

    /** In place of the nth successful reply from now, runs the action and closes that connection. */
    void loseReply(int nth, Runnable action) {
        onTrip = action;
        repliesToGo.set(nth);
    }

    void cutConnections() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void relay(Socket from, Socket to, boolean replies) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[1 << 16];
            for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                String start = new String(buffer, 0, Math.min(count, 12), StandardCharsets.ISO_8859_1);
                if (replies && start.equals("HTTP/1.1 200") && repliesToGo.decrementAndGet() == 0) {
                    onTrip.run();
                    return;
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void inBackground(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // Closing a socket is how each of these threads is ended.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        front.close();
        cutConnections();
    }
}
