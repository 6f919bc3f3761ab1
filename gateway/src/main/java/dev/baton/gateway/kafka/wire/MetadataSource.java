package dev.baton.gateway.kafka.wire;

import dev.baton.protocol.error.Result;
import dev.baton.protocol.metadata.Metadata;
import dev.baton.support.cluster.ClusterView;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Gives handlers the metadata, on their connection's thread. A gateway that has seen none closes the connection. */
public final class MetadataSource {
    private static final long PATIENCE_MILLIS = 5_000;

    private final ClusterView cluster;

    public MetadataSource(ClusterView cluster) {
        this.cluster = cluster;
    }

    /** The controller's latest or, without a controller, the last that was seen. */
    public void latest(KafkaExchange exchange, Consumer<Metadata> then) {
        exchange.<Result<Metadata>>ask(
                done -> cluster.latest(cluster.deadlineAfter(PATIENCE_MILLIS), done),
                result -> result.match(then, problem -> exchange.disconnect(problem.detail())));
    }

    /** The gateway's own if that will do, or else the latest: another gateway may just have made what it lacks. */
    public void sufficient(KafkaExchange exchange, Predicate<Metadata> willDo, Consumer<Metadata> then) {
        exchange.<Metadata>ask(done -> done.accept(cluster.metadata()), known -> {
            if (willDo.test(known)) {
                then.accept(known);
            } else {
                latest(exchange, then);
            }
        });
    }
}
