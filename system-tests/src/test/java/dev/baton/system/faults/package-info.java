/**
 * Owns the fault runner: real processes behind relays, the clients that record a history, and the faults between them.
 * May call the history package, and the cli's http, traffic, cluster and exit packages.
 */
@NullMarked
package dev.baton.system.faults;

import org.jspecify.annotations.NullMarked;
