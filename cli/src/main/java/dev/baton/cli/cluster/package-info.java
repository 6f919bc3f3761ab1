/**
 * Owns the local cluster: its plan, its folder, its processes, and the commands up, down and node.
 * May call http and exit.
 */
@NullMarked
package dev.baton.cli.cluster;

import org.jspecify.annotations.NullMarked;
