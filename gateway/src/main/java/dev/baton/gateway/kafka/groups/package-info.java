/**
 * Owns Kafka's group APIs: it checks requests and rights, and passes them to the groups' coordinators.
 * Calls cluster, groups, wire, the protocol and service support.
 */
@NullMarked
package dev.baton.gateway.kafka.groups;

import org.jspecify.annotations.NullMarked;
