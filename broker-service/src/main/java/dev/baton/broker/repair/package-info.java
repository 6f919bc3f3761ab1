/**
 * Finds damage in this broker's logs, patches it from other replicas, and tells of both.
 * Calls log, leader, replication, the protocol and service support.
 */
@NullMarked
package dev.baton.broker.repair;

import org.jspecify.annotations.NullMarked;
