/**
 * Owns Kafka connections: frames and their memory, the order of replies, version negotiation, SASL and TLS.
 * Calls wire, the protocol and service support.
 */
@NullMarked
package dev.baton.gateway.kafka.listener;

import org.jspecify.annotations.NullMarked;
