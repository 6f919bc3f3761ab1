package dev.baton.broker.groups;

import static java.util.Objects.requireNonNull;

import dev.baton.broker.groups.GroupEntry.Heeded;
import dev.baton.broker.groups.GroupEntry.Position;
import dev.baton.protocol.metadata.ForcedElection;
import dev.baton.protocol.metadata.Metadata;
import dev.baton.protocol.metadata.PartitionId;
import dev.baton.protocol.metadata.Topic;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves groups back to where a forced election ended a partition, since later offsets go to other records. */
final class Rewinds {
    private static final Logger LOG = LoggerFactory.getLogger(Rewinds.class);

    private Rewinds() {}

    /** For a group that takes up the topic, which has read nothing that earlier elections took back. */
    static void passOver(Group group, Topic topic) {
        for (int index = 0; index < topic.partitions().size(); index++) {
            List<ForcedElection> forced = topic.partitions().get(index).forced();
            if (!forced.isEmpty()) {
                group.write(new Heeded(
                        topic.partitionId(index), forced.get(forced.size() - 1).leaderEpoch()));
            }
        }
    }

    /** Heeds each forced election of these partitions once, and returns those that it reset. */
    static Set<PartitionId> apply(Group group, List<PartitionId> partitions, Metadata metadata) {
        Set<PartitionId> reset = new HashSet<>();
        for (PartitionId id : partitions) {
            if (group.offsets().reads(id.topic())) {
                for (ForcedElection election : requireNonNull(metadata.partition(id))
                        .forcedAfter(group.offsets().heededEpoch(id))) {
                    if (rewind(group, id, election.kept().offset(), metadata)) {
                        reset.add(id);
                    }
                    group.write(new Heeded(id, election.leaderEpoch()));
                }
            }
        }
        return reset;
    }

    /** It is a reset even where the offset stays, since a receipt that is not yet committed may lie past the end. */
    private static boolean rewind(Group group, PartitionId id, long end, Metadata metadata) {
        Position position = group.offsets().position(id);
        if (position == null) {
            return false;
        }
        if (position.offset() > end) {
            LOG.warn(
                    "Group {}: back from offset {} to {} in {}, after a forced election",
                    group.name(),
                    position.offset(),
                    end,
                    Topic.existing(metadata, id.topic()).label(id.index()));
        }
        group.write(new Position(id, Math.min(position.offset(), end), position.metadata(), group.nextGeneration()));
        return true;
    }
}
