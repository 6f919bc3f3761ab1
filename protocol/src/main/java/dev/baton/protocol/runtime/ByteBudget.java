package dev.baton.protocol.runtime;

import java.util.concurrent.atomic.AtomicLong;

/** Limits the bytes that requests and replies hold in memory at once. Safe on any thread. */
public final class ByteBudget {
    private final long capacityBytes;
    private final AtomicLong usedBytes = new AtomicLong();

    public ByteBudget(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Returns an empty reservation. */
    public Reservation open() {
        return new Reservation();
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    public long capacityBytes() {
        return capacityBytes;
    }

    /** One request's part of the budget. */
    public final class Reservation implements AutoCloseable {
        private long heldBytes;
        private boolean closed;

        private Reservation() {}

        /** Holds at least this much from now on, or returns false and holds what it did. */
        public synchronized boolean growTo(long bytes) {
            long more = Math.max(0, bytes - heldBytes);
            if (closed
                    || usedBytes.getAndUpdate(used -> fits(used + more) ? used + more : used) + more > capacityBytes) {
                return false;
            }
            heldBytes += more;
            return true;
        }

        private boolean fits(long bytes) {
            return bytes <= capacityBytes;
        }

        /** Gives everything back, for good. Closing twice is harmless. */
        @Override
        public synchronized void close() {
            usedBytes.addAndGet(-heldBytes);
            heldBytes = 0;
            closed = true;
        }
    }
}
