package dev.baton.cli.traffic;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.exit.Patience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Follows one partition from its start by long poll. */
final class Reader implements Runnable {
    private static final Duration WAIT = Duration.ofSeconds(1);
    private static final Duration REST = Duration.ofMillis(10);

    record Reading(int partition, List<Entry> entries) {}

    private final TopicClient client;
    private final int partition;
    private final Ledger ledger;
    private final List<Entry> seen = new ArrayList<>();
    private long offset;
    private volatile boolean finishing;

    Reader(TopicClient client, int partition, Ledger ledger) {
        this.client = client;
        this.partition = partition;
        this.ledger = ledger;
    }

    @Override
    public void run() {
        try (client) {
            while (!finishing) {
                readPage(WAIT);
                Patience.pause(REST);
            }
            boolean more = true;
            while (more) {
                more = readPage(Duration.ZERO);
            }
        }
    }

    /** Returns whether it got records. */
    private boolean readPage(Duration wait) {
        try {
            TopicClient.Page page = client.read(partition, offset, wait);
            seen.addAll(page.entries());
            offset = page.nextOffset();
            return !page.entries().isEmpty();
        } catch (Failure failure) {
            ledger.fail(failure);
            return false;
        }
    }

    /** Has it read to the end and stop. */
    void finish() {
        finishing = true;
    }

    /** Call it once the reader has stopped. */
    Reading reading() {
        return new Reading(partition, seen);
    }
}
