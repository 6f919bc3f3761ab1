package dev.baton.gateway.kafka;

import dev.baton.gateway.GatewayNode;
import dev.baton.gateway.kafka.cluster.ClusterApis;
import dev.baton.gateway.kafka.wire.Api;
import dev.baton.gateway.kafka.wire.Endpoint;
import dev.baton.gateway.kafka.wire.MetadataSource;
import java.util.ArrayList;
import java.util.List;

/** Every API that the listener serves, besides its own for versions and SASL. */
final class KafkaApis {
    private KafkaApis() {}

    static List<Api> of(GatewayNode node, Endpoint endpoint) {
        var metadata = new MetadataSource(node.cluster());
        List<Api> apis = new ArrayList<>();
        apis.addAll(new ClusterApis(metadata, endpoint).apis());
        return apis;
    }
}
