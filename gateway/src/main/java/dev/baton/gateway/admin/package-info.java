/**
 * Owns the public view of topics and the cluster, and the calls that change or check them.
 * Calls routing, the protocol and service support.
 */
@NullMarked
package dev.baton.gateway.admin;

import org.jspecify.annotations.NullMarked;
