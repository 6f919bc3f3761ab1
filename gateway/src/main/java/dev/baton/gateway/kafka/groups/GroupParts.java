package dev.baton.gateway.kafka.groups;

import dev.baton.gateway.kafka.wire.KafkaExchange;
import dev.baton.protocol.error.Problem;
import dev.baton.protocol.error.Result;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.ObjectSerializationCache;

/**
 * The groups that one request names. They are asked for a few at a time, and each answer is counted against the byte
 * budget as it comes, since a short request can name many large groups.
 */
final class GroupParts {
    private static final int AT_ONCE = 8;
    private static final int UNCOUNTED_BYTES = 1 << 10;

    /** Messages take more on the heap than on the wire. */
    private static final int HEAP_FACTOR = 3;

    private final KafkaExchange exchange;
    private final Deque<Consumer<Runnable>> planned = new ArrayDeque<>();
    private final short version;
    private long heldBytes;
    private boolean abandoned;
    private int running;

    /** Answers are measured as in this version of their API. */
    GroupParts(KafkaExchange exchange, int version) {
        this.version = (short) version;
        this.exchange = exchange;
    }

    /** The work runs on the node's thread. One of the callbacks then fills in the answer, on the connection's. */
    <T> void add(Consumer<Consumer<Result<T>>> work, Consumer<T> succeeded, Consumer<Problem> failed, Message answer) {
        planned.add(next -> exchange.<Result<T>>ask(work, result -> {
            result.match(succeeded, failed);
            heldBytes += answer.size(new ObjectSerializationCache(), version);
            next.run();
        }));
    }

    void replyWhenDone(Supplier<ApiMessage> response) {
        if (abandoned) {
            return;
        } else if (heldBytes > UNCOUNTED_BYTES && !exchange.replyMemory().growTo(HEAP_FACTOR * heldBytes)) {
            abandoned = true;
            exchange.disconnect("there is no memory free for a reply.");
            return;
        }
        while (running < AT_ONCE && !planned.isEmpty()) {
            running++;
            planned.remove().accept(() -> {
                running--;
                replyWhenDone(response);
            });
        }
        if (running == 0) {
            exchange.reply(response.get());
        }
    }
}
