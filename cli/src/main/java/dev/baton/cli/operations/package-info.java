/**
 * Owns the commands that look at a running cluster and change it: brokers, moves and elections.
 * Calls exit, http and output.
 */
@NullMarked
package dev.baton.cli.operations;

import org.jspecify.annotations.NullMarked;
