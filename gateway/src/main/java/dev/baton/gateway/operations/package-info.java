/**
 * Owns the public calls that change a running cluster: moves, drains, elections, and what stopping a broker would do.
 * Calls the protocol and service support.
 */
@NullMarked
package dev.baton.gateway.operations;

import org.jspecify.annotations.NullMarked;
