/**
 * Owns the gateway's backoff, circuit breakers and bulkheads, on Resilience4j.
 * Calls routing and the protocol.
 */
@NullMarked
package dev.baton.gateway.resilience;

import org.jspecify.annotations.NullMarked;
