/**
 * Owns the baton command's entry point: its list of commands, and how a failure becomes an exit code.
 * May call every package below it.
 */
@NullMarked
package dev.baton.cli;

import org.jspecify.annotations.NullMarked;
