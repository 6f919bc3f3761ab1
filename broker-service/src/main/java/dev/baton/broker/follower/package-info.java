/**
 * Owns a follower's side of replication: polling leaders, and making its logs match theirs. Part of the core.
 * Calls keys, log, the protocol and service support.
 */
@NullMarked
package dev.baton.broker.follower;

import org.jspecify.annotations.NullMarked;
