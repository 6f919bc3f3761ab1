/**
 * Owns the broker's assembly: its Spring-free node, its settings, and the application that wires them.
 * Calls every broker package.
 */
@NullMarked
package dev.baton.broker;

import org.jspecify.annotations.NullMarked;
