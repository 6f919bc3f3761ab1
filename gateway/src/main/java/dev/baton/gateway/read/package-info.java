/**
 * Owns reading many partitions at once: the shared watch on their ends, fair pages, and cursors. Part of the core.
 * Calls routing, the protocol and service support.
 */
@NullMarked
package dev.baton.gateway.read;

import org.jspecify.annotations.NullMarked;
