/**
 * Owns the Kafka APIs that create, change, trim and delete topics, and those that show their config and moves.
 * Calls wire, the gateway's admin and read, the protocol and service support.
 */
@NullMarked
package dev.baton.gateway.kafka.topics;

import org.jspecify.annotations.NullMarked;
