package dev.baton.gateway.operations;

import dev.baton.protocol.message.ControllerCall.Planned;
import dev.baton.protocol.message.ControllerCall.PlannedMove;
import dev.baton.protocol.metadata.Metadata;
import dev.baton.protocol.metadata.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The moves that a call started, would start, or cancelled.
 *
 * @param copies how many replicas they make; a move that only changes the order makes none
 */
public record MovePlan(boolean dryRun, int copies, List<Row> moves, List<String> warnings) {
    /** Both lists have the preferred leader first. */
    public record Row(String topic, int partition, List<Integer> from, List<Integer> to) {}

    static MovePlan of(Planned planned, boolean dryRun, Metadata metadata) {
        List<Row> rows = planned.moves().stream()
                .map(one -> new Row(
                        one.topic(),
                        one.partition(),
                        one.move().from(),
                        one.move().to()))
                .toList();
        int copies = planned.moves().stream()
                .mapToInt(one -> one.move().adding().size())
                .sum();
        return new MovePlan(dryRun, copies, rows, warnings(planned.moves(), metadata));
    }

    MovePlan withoutWarnings() {
        return new MovePlan(dryRun, copies, moves, List.of());
    }

    private static List<String> warnings(List<PlannedMove> moves, Metadata metadata) {
        List<String> warnings = new ArrayList<>();
        List<Integer> down = moves.stream()
                .flatMap(one -> one.move().adding().stream())
                .filter(id -> !metadata.isLive(id))
                .distinct()
                .sorted()
                .toList();
        if (!down.isEmpty()) {
            warnings.add("Brokers " + down + " are down. The moves to them wait until they are back, or drained.");
        }
        long offline = moves.stream()
                .filter(one -> isOffline(metadata.topic(one.topic()), one.partition()))
                .count();
        if (offline > 0) {
            warnings.add("Partitions without a leader (" + offline
                    + ") move only once they have one. Start a broker that holds their records, or force an election.");
        }
        if (moves.stream()
                .anyMatch(one -> racksOf(one.move().to(), metadata)
                        < Math.min(one.move().to().size(), racksOf(one.move().from(), metadata)))) {
            warnings.add(
                    "Some replicas will span fewer racks than they did, so the loss of one rack takes more of them.");
        }
        return warnings;
    }

    private static boolean isOffline(@Nullable Topic topic, int index) {
        return topic != null
                && index < topic.partitions().size()
                && topic.partitions().get(index).leader() == null;
    }

    private static long racksOf(List<Integer> brokerIds, Metadata metadata) {
        return brokerIds.stream()
                .map(id -> metadata.brokers().get(id))
                .filter(Objects::nonNull)
                .map(broker -> broker.rack() != null ? broker.rack() : broker.id())
                .distinct()
                .count();
    }
}
