package dev.baton.cli.traffic;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.exit.Patience;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Writes one record after another to one partition, each of them once. */
final class Writer implements Runnable {
    /** Leaves a small machine enough of its cores to restart a broker. */
    private static final Duration REST = Duration.ofMillis(25);

    private final TopicClient client;
    private final int partition;
    private final Ledger ledger;
    private final AtomicLong answered = new AtomicLong();
    private volatile boolean stopping;

    Writer(TopicClient client, int partition, Ledger ledger) {
        this.client = client;
        this.partition = partition;
        this.ledger = ledger;
    }

    @Override
    public void run() {
        try (client) {
            while (!stopping) {
                writeOne();
                answered.incrementAndGet();
                Patience.pause(REST);
            }
        }
    }

    private void writeOne() {
        long began = System.nanoTime();
        try {
            ledger.acknowledge(client.write(partition, ledger.nextNumber()));
        } catch (Failure failure) {
            ledger.fail(failure);
        }
        ledger.took(Duration.ofNanos(System.nanoTime() - began));
    }

    long answered() {
        return answered.get();
    }

    void stop() {
        stopping = true;
    }
}
