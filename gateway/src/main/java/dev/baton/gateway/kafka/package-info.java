/**
 * Owns the Kafka listener's settings and life, and the table of the APIs that it serves.
 * Calls every package below it, and the gateway's node.
 */
@NullMarked
package dev.baton.gateway.kafka;

import org.jspecify.annotations.NullMarked;
