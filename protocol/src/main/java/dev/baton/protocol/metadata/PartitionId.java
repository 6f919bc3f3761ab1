package dev.baton.protocol.metadata;

/** Names a partition by its topic's id, so that a new topic shares nothing with an old one of the same name. */
public record PartitionId(Id topic, int index) implements Comparable<PartitionId> {
    @Override
    public int compareTo(PartitionId other) {
        int byTopic = topic.compareTo(other.topic);
        return byTopic != 0 ? byTopic : Integer.compare(index, other.index);
    }

    @Override
    public String toString() {
        return topic + "-" + index;
    }
}
