/**
 * Owns the HTTP connection to a node, which never repeats a request.
 * Calls output and exit.
 */
@NullMarked
package dev.baton.cli.http;

import org.jspecify.annotations.NullMarked;
