/**
 * Owns the health that brokers and gateways report alike.
 * Calls cluster and node.
 */
@NullMarked
package dev.baton.support.health;

import org.jspecify.annotations.NullMarked;
