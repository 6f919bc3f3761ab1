package dev.baton.cli.traffic;

import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Who leads a partition and who follows. The leader is empty while it is offline. */
public record PartitionState(int partition, Optional<Integer> leader, List<Integer> replicas, List<Integer> isr) {
    static PartitionState from(JsonNode json) {
        return new PartitionState(
                json.path("partition").asInt(),
                Optional.of(json.path("leader")).filter(JsonNode::isInt).map(JsonNode::asInt),
                ids(json.path("replicas")),
                ids(json.path("isr")));
    }

    /** Whether every replica is in sync and the preferred one leads. */
    public boolean isSettled() {
        return isr.containsAll(replicas) && leader.equals(Optional.of(replicas.get(0)));
    }

    public List<Integer> followers() {
        return replicas.stream().filter(id -> !leader.equals(Optional.of(id))).toList();
    }

    private static List<Integer> ids(JsonNode list) {
        return list.valueStream().map(JsonNode::asInt).toList();
    }
}
