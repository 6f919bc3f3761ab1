/**
 * Owns what operators change in a running cluster: moves of replicas, factors, drains, removals and elections.
 * Calls commit, election, liveness and placement.
 */
@NullMarked
package dev.baton.controller.moves;

import org.jspecify.annotations.NullMarked;
