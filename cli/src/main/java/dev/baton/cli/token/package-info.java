/**
 * Owns the making of tokens, and of their entries in a token file.
 * May call exit.
 */
@NullMarked
package dev.baton.cli.token;

import org.jspecify.annotations.NullMarked;
