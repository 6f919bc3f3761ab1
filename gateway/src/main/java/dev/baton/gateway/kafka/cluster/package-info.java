/**
 * Owns what Kafka clients are told of the cluster: its true brokers, leaders and replicas, all at the gateway's address.
 * Calls wire, the protocol and service support.
 */
@NullMarked
package dev.baton.gateway.kafka.cluster;

import org.jspecify.annotations.NullMarked;
