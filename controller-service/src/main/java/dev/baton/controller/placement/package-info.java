/**
 * Owns the choice of brokers for new partitions.
 * Calls only the protocol.
 */
@NullMarked
package dev.baton.controller.placement;

import org.jspecify.annotations.NullMarked;
