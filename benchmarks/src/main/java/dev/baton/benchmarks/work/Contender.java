package dev.baton.benchmarks.work;

import dev.baton.benchmarks.client.Client;
import dev.baton.benchmarks.cluster.Cluster;
import dev.baton.benchmarks.report.Side;
import java.util.Map;

/** A running cluster, the client that uses it, and the config that its topics get. */
public record Contender(Side side, Cluster cluster, Client client, Map<String, String> topicConfig) {
    static final int PARTITIONS = 6;

    /** Returns the name of a topic that serves this purpose only. */
    String createTopic(String purpose, int partitions) {
        String topic = side + "-" + purpose;
        cluster.createTopic(topic, partitions, topicConfig);
        return topic;
    }
}
