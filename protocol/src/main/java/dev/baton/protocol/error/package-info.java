/**
 * Owns the error codes, and the result that every call ends in.
 * Calls nothing else in Baton.
 */
@NullMarked
package dev.baton.protocol.error;

import org.jspecify.annotations.NullMarked;
