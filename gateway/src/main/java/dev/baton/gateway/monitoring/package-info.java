/**
 * Owns the gateway's look at every node: their health with its causes, and the traffic that they have served.
 * Calls the protocol and service support.
 */
@NullMarked
package dev.baton.gateway.monitoring;

import org.jspecify.annotations.NullMarked;
