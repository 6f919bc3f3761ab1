package dev.baton.gateway.kafka.wire;

import java.util.function.BiConsumer;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * One of Kafka's APIs, the versions of it that are served, and its handler. The handler runs on the connection's thread,
 * where an exception costs only that connection.
 */
public record Api(ApiKeys key, int minVersion, int maxVersion, BiConsumer<ApiMessage, KafkaExchange> handler) {
    public static <Q extends ApiMessage> Api of(
            ApiKeys key, int minVersion, int maxVersion, Class<Q> type, BiConsumer<Q, KafkaExchange> handler) {
        return new Api(
                key, minVersion, maxVersion, (request, exchange) -> handler.accept(type.cast(request), exchange));
    }

    public boolean serves(int version) {
        return version >= minVersion && version <= maxVersion;
    }
}
