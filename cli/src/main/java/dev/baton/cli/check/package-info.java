/**
 * Owns the verdict on whether a running cluster is fit to be changed, which upgrades and tests ask for.
 * May call cluster, controllers, http, exit and operations.
 */
@NullMarked
package dev.baton.cli.check;

import org.jspecify.annotations.NullMarked;
