/**
 * Owns the topics command, and how a topic's name becomes a path.
 * May call http and exit.
 */
@NullMarked
package dev.baton.cli.topics;

import org.jspecify.annotations.NullMarked;
