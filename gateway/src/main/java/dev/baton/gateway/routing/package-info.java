/**
 * Owns getting a call to a partition's current leader, through any number of failovers. Part of the core.
 * Calls the protocol and service support.
 */
@NullMarked
package dev.baton.gateway.routing;

import org.jspecify.annotations.NullMarked;
