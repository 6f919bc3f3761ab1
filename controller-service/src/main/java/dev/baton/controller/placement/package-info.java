/**
 * Owns the choice of brokers for new partitions, for those that must move, and in a rebalance.
 * Calls only the protocol.
 */
@NullMarked
package dev.baton.controller.placement;

import org.jspecify.annotations.NullMarked;
