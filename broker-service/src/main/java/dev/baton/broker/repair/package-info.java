/**
 * Finds damage in this broker's logs, patches it from other replicas, and tells of both.
 * It may call the log, the replicas and their leads, other brokers and the controller.
 */
@NullMarked
package dev.baton.broker.repair;

import org.jspecify.annotations.NullMarked;
