package dev.baton.system.faults;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/** Which node's bytes do not reach which other's. Safe on any thread. */
final class Cuts {
    private record Direction(NodeProcess from, NodeProcess to) {}

    private final Set<Direction> severed = new HashSet<>();
    private long resets;

    synchronized void sever(NodeProcess from, NodeProcess to) {
        if (!from.equals(to)) {
            severed.add(new Direction(from, to));
        }
    }

    /** What was held up arrives late, as after a short outage. */
    synchronized void mend() {
        severed.clear();
        notifyAll();
    }

    /** What was held up is lost with its connection, as after a long outage. */
    synchronized void mendWithResets() {
        resets++;
        mend();
    }

    synchronized boolean affect(NodeProcess node) {
        return severed.stream()
                .anyMatch(cut -> cut.from().equals(node) || cut.to().equals(node));
    }

    synchronized boolean isSevered(NodeProcess from, NodeProcess to) {
        return severed.contains(new Direction(from, to));
    }

    /** Waits while the direction is cut. Throws if the connection does not survive. */
    synchronized void awaitPassage(NodeProcess from, NodeProcess to) throws IOException, InterruptedException {
        long resetsBefore = resets;
        while (resets == resetsBefore && isSevered(from, to)) {
            wait();
        }
        if (resets != resetsBefore) {
            throw new IOException("reset");
        }
    }
}
