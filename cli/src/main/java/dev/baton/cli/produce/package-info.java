/**
 * Owns the produce command: rows become idempotent requests, and an interrupted load can be resumed.
 * Calls input, http, output and exit.
 */
@NullMarked
package dev.baton.cli.produce;

import org.jspecify.annotations.NullMarked;
