package dev.baton.benchmarks.client;

import java.io.IOException;
import java.net.URI;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;

/** JSON through the gateway. */
public record HttpClient(URI gateway) implements Client {
    private static final int CONNECTIONS = 64;
    private static final int SMALL_BUFFER_BYTES = 16 * 1024;

    @Override
    public void saturate(
            String topic, Shape shape, AtomicLong numbers, BooleanSupplier goOn, LongConsumer acknowledged) {
        Threads.start(CONNECTIONS, index -> {
                    var request = new PostRequest("/v1/topics/" + topic + "/records", shape);
                    try (var connection = new HttpConnection(gateway, SMALL_BUFFER_BYTES)) {
                        while (goOn.getAsBoolean()) {
                            connection.send(request.numberedFrom(numbers.getAndAdd(shape.records())));
                            connection.receive();
                            acknowledged.accept(shape.records());
                        }
                    }
                })
                .join();
    }

    @Override
    public Writer writer(String topic) throws IOException {
        var connection = new HttpConnection(gateway, SMALL_BUFFER_BYTES);
        return new Writer() {
            @Override
            public void write(int partition, long number) throws IOException {
                String target = "/v1/topics/" + topic + "/partitions/" + partition + "/records";
                connection.send(new PostRequest(target, Shape.SINGLE).numberedFrom(number));
                connection.receive();
            }

            @Override
            public void close() throws IOException {
                connection.close();
            }
        };
    }

    @Override
    public Reader follower(String topic) throws IOException {
        return new PageReader(gateway, topic, 0, "wait=500ms", SMALL_BUFFER_BYTES);
    }

    @Override
    public Reader reader(String topic, int partitions) throws IOException {
        return new PageReaders(gateway, topic, partitions, partitions, "limit=10000&max_bytes=1048576", 256 * 1024);
    }

    /** So many long polls on partition 0. A poll of the whole returns once each has had a page. */
    public Reader waitingReaders(String topic, int count) throws IOException {
        return new PageReaders(gateway, topic, 1, count, "wait=60s", 1024);
    }
}
