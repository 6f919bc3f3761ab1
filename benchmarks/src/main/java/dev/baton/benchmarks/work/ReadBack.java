package dev.baton.benchmarks.work;

import dev.baton.benchmarks.client.Client;
import dev.baton.cli.exit.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;

/** Demands that a topic holds each number below a count exactly once. */
final class ReadBack {
    private static final Duration SILENCE = Duration.ofSeconds(20);

    private final long written;
    private final BitSet seen = new BitSet();
    private long read;

    private ReadBack(long written) {
        this.written = written;
    }

    /** Returns the records read a second, counted from the first that arrives. */
    static double check(Client client, String topic, int partitions, long written) throws IOException {
        try (Client.Reader reader = client.reader(topic, partitions)) {
            return new ReadBack(written).readAll(reader, topic);
        }
    }

    private double readAll(Client.Reader reader, String topic) throws IOException {
        pollUntilMore(reader, topic);
        long began = System.nanoTime();
        long first = read;
        while (read < written) {
            pollUntilMore(reader, topic);
        }
        double rate = (read - first) * 1e9 / (System.nanoTime() - began);
        // A duplicate may lie beyond the last record.
        reader.poll(this::accept);
        return rate;
    }

    private void pollUntilMore(Client.Reader reader, String topic) throws IOException {
        long since = System.nanoTime();
        for (long before = read; read == before; ) {
            if (System.nanoTime() - since > SILENCE.toNanos()) {
                throw Failure.of(topic + " holds only " + read + " of " + written + " records.");
            }
            reader.poll(this::accept);
        }
    }

    private void accept(long number) {
        if (number < 0 || number >= written || seen.get((int) number)) {
            throw Failure.of("Record " + number + " was read more often than it was written.");
        }
        seen.set((int) number);
        read++;
    }
}
