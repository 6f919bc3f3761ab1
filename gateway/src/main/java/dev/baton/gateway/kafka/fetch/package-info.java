/**
 * Owns Fetch and ListOffsets: committed batches as the logs hold them, less their reserved headers.
 * Calls wire, the gateway's read, the protocol and service support.
 */
@NullMarked
package dev.baton.gateway.kafka.fetch;

import org.jspecify.annotations.NullMarked;
