/**
 * Owns the consumer group routes: polls, receipts, commits and administration. It keeps nothing between requests.
 * Calls admin, read, routing, the protocol and service support.
 */
@NullMarked
package dev.baton.gateway.groups;

import org.jspecify.annotations.NullMarked;
