/**
 * Owns a leader's side of replication: the high watermark, the ISR, and serving followers. Part of the core.
 * Calls log, the protocol and service support.
 */
@NullMarked
package dev.baton.broker.leader;

import org.jspecify.annotations.NullMarked;
