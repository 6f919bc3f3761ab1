/**
 * Owns the test of every route's access rule, on the three services in one process.
 * May call all the services.
 */
@NullMarked
package dev.baton.system.security;

import org.jspecify.annotations.NullMarked;
