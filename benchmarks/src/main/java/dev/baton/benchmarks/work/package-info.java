/**
 * Owns the kinds of work, each the same for every contender, and the figures that they yield.
 * Calls client, cluster and report.
 */
@NullMarked
package dev.baton.benchmarks.work;

import org.jspecify.annotations.NullMarked;
