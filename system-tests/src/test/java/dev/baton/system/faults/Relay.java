package dev.baton.system.faults;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;

/**
 * Stands in front of one port of a node, and holds up the bytes that a cut forbids. It listens only while the node
 * does, because a refused connection is how the others learn of a death.
 */
final class Relay implements Runnable {
    private static final int LOOK_AGAIN_MILLIS = 100;

    private final NodeProcess node;
    private final InetSocketAddress front;
    private final InetSocketAddress back;
    private final Cuts cuts;
    private final Callers callers;
    private final Journal journal;
    private final ExecutorService threads;

    Relay(NodeProcess node, int port, Cuts cuts, Callers callers, Journal journal, ExecutorService threads) {
        this.node = node;
        this.front = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        this.back = new InetSocketAddress(Testbed.NODE_HOST, port);
        this.cuts = cuts;
        this.callers = callers;
        this.journal = journal;
        this.threads = threads;
    }

    @Override
    public void run() {
        try {
            while (!threads.isShutdown()) {
                if (nodeListens()) {
                    listen();
                } else {
                    Thread.sleep(LOOK_AGAIN_MILLIS);
                }
            }
        } catch (InterruptedException | RejectedExecutionException closing) {
            Thread.currentThread().interrupt();
        } catch (IOException failed) {
            journal.fail(new AssertionError("The relay at " + front + " broke: " + failed, failed));
        }
    }

    private boolean nodeListens() {
        try (Socket probe = new Socket()) {
            probe.connect(back);
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    private void listen() throws IOException {
        try (ServerSocket listener = new ServerSocket()) {
            listener.setReuseAddress(true);
            listener.setSoTimeout(10 * LOOK_AGAIN_MILLIS);
            listener.bind(front);
            while (!listener.isClosed() && !threads.isShutdown()) {
                try {
                    Socket caller = listener.accept();
                    threads.execute(() -> connect(caller, listener));
                } catch (SocketTimeoutException | SocketException idleOrClosed) {
                    // The loop's condition tells which.
                }
            }
        }
    }

    private void connect(Socket caller, ServerSocket listener) {
        try (caller;
                Socket callee = new Socket()) {
            try {
                callee.connect(back);
            } catch (ConnectException refused) {
                listener.close();
                return;
            }
            caller.setTcpNoDelay(true);
            callee.setTcpNoDelay(true);
            var passage = new Passage(caller);
            threads.execute(() -> passage.carry(callee, caller, false));
            passage.carry(caller, callee, true);
        } catch (IOException | RejectedExecutionException ended) {
            // Both ends see their sockets close.
        }
    }

    private final class Passage {
        private final Socket accepted;
        private Optional<NodeProcess> caller = Optional.empty();

        Passage(Socket accepted) {
            this.accepted = accepted;
        }

        void carry(Socket from, Socket to, boolean inbound) {
            byte[] buffer = new byte[16 << 10];
            try (from;
                    to) {
                for (int count = from.getInputStream().read(buffer);
                        count >= 0;
                        count = from.getInputStream().read(buffer)) {
                    awaitPassage(inbound);
                    to.getOutputStream().write(buffer, 0, count);
                }
                awaitPassage(inbound);
            } catch (IOException ended) {
                // Both ends see their sockets close.
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
            }
        }

        private void awaitPassage(boolean inbound) throws IOException, InterruptedException {
            Optional<NodeProcess> peer = cuts.affect(node) ? caller() : Optional.empty();
            if (peer.isPresent()) {
                NodeProcess from = inbound ? peer.get() : node;
                NodeProcess to = inbound ? node : peer.get();
                if (cuts.isSevered(from, to)) {
                    journal.count("transfers held up by a cut", 1);
                    cuts.awaitPassage(from, to);
                }
            }
        }

        private synchronized Optional<NodeProcess> caller() throws IOException {
            if (caller.isEmpty()) {
                caller = callers.of(accepted);
            }
            return caller;
        }
    }
}
