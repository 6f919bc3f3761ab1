package dev.baton.protocol.metadata;

import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** One fact that the controller decided. The simple names of these records are part of the stored format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
public sealed interface Change {
    record ClusterFormed(Id clusterId) implements Change {}

    record BrokerChanged(Broker broker) implements Change {}

    record TopicCreated(Topic topic) implements Change {}

    record PartitionChanged(PartitionId id, Partition partition) implements Change {}

    /** Removes the topic, and orders each broker that holds a replica of it to delete that data. */
    record TopicDeleted(Id topicId) implements Change {}

    /** The broker has carried out the order to delete the topic's data. */
    record TopicPurged(Id topicId, int brokerId) implements Change {}
}
