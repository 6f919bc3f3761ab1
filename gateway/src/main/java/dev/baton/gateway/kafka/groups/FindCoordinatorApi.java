package dev.baton.gateway.kafka.groups;

import dev.baton.gateway.kafka.cluster.ClusterApis;
import dev.baton.gateway.kafka.wire.Api;
import dev.baton.gateway.kafka.wire.Endpoint;
import dev.baton.gateway.kafka.wire.KafkaExchange;
import dev.baton.gateway.kafka.wire.MetadataSource;
import dev.baton.gateway.kafka.wire.Refusal;
import dev.baton.protocol.metadata.Broker;
import dev.baton.protocol.metadata.GroupsTopic;
import dev.baton.protocol.metadata.Metadata;
import dev.baton.protocol.metadata.Topic;
import dev.baton.support.access.Rule;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.FindCoordinatorRequest.CoordinatorType;

/** FindCoordinator. It names the true coordinator while there is one, but any broker will do, at the one address. */
final class FindCoordinatorApi {
    private static final int FIRST_BATCHED_VERSION = 4;

    private final MetadataSource source;
    private final Endpoint endpoint;

    FindCoordinatorApi(MetadataSource source, Endpoint endpoint) {
        this.source = source;
        this.endpoint = endpoint;
    }

    Api api() {
        return Api.of(ApiKeys.FIND_COORDINATOR, 0, 6, FindCoordinatorRequestData.class, source.withLatest(this::find));
    }

    private void find(FindCoordinatorRequestData request, KafkaExchange exchange, Metadata metadata) {
        var response = new FindCoordinatorResponseData();
        if (exchange.version() >= FIRST_BATCHED_VERSION) {
            request.coordinatorKeys()
                    .forEach(key -> response.coordinators().add(find(request.keyType(), key, exchange, metadata)));
        } else {
            Coordinator only = find(request.keyType(), request.key(), exchange, metadata);
            response.setErrorCode(only.errorCode())
                    .setErrorMessage(only.errorMessage())
                    .setNodeId(only.nodeId())
                    .setHost(only.host())
                    .setPort(only.port());
        }
        exchange.reply(response);
    }

    private Coordinator find(byte type, String key, KafkaExchange exchange, Metadata metadata) {
        var answer = new Coordinator().setKey(key).setNodeId(-1).setPort(-1);
        List<Integer> brokers =
                ClusterApis.listedBrokers(metadata).stream().map(Broker::id).toList();
        Refusal refusal = barring(type, key, exchange)
                .orElse(
                        brokers.isEmpty()
                                ? new Refusal(Errors.COORDINATOR_NOT_AVAILABLE, "No broker has registered.")
                                : null);
        if (refusal != null) {
            return answer.setErrorCode(refusal.code()).setErrorMessage(refusal.detail());
        }
        Topic groups = metadata.topic(GroupsTopic.NAME);
        Integer leader = groups == null
                ? null
                : groups.partitions().get(GroupsTopic.indexOf(key)).leader();
        int id = leader != null && brokers.contains(leader) ? leader : brokers.get(0);
        return answer.setNodeId(id)
                .setHost(endpoint.hostOf(id, metadata, exchange))
                .setPort(endpoint.port());
    }

    private static Optional<Refusal> barring(byte type, String key, KafkaExchange exchange) {
        if (type == CoordinatorType.GROUP.id()) {
            return GroupErrors.barring(exchange, key, Rule.WRITE_GROUP, Rule.READ_GROUP, Rule.ADMIN_GROUP);
        }
        // Of the errors that fit a transaction, only this one makes every client give up at once.
        return Optional.of(
                type == CoordinatorType.TRANSACTION.id()
                        ? new Refusal(
                                Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                                "Baton has no transactions. Leave transactional.id out.")
                        : new Refusal(Errors.INVALID_REQUEST, "Baton coordinates consumer groups only."));
    }
}
