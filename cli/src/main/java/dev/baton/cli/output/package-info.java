/**
 * Owns what commands print: tables for people, the --json option, and users' text made harmless for a terminal.
 * Calls no other package.
 */
@NullMarked
package dev.baton.cli.output;

import org.jspecify.annotations.NullMarked;
