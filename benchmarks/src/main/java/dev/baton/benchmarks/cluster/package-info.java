/**
 * Owns the processes that are measured: starting, breaking and stopping them, and what they cost.
 * Calls no other package.
 */
@NullMarked
package dev.baton.benchmarks.cluster;

import org.jspecify.annotations.NullMarked;
