/**
 * Owns the ways in which a command ends early: a failure with its exit code, and the clean-up after Ctrl-C.
 * Calls no other package.
 */
@NullMarked
package dev.baton.cli.exit;

import org.jspecify.annotations.NullMarked;
