/**
 * Owns the topics command.
 * Calls http, output and exit.
 */
@NullMarked
package dev.baton.cli.topics;

import org.jspecify.annotations.NullMarked;
