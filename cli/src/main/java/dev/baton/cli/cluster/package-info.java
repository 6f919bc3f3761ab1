/**
 * Owns the local cluster: its plan, its folder, its processes, and the commands up, down, node and cluster restart.
 * May call controllers, output, http and exit.
 */
@NullMarked
package dev.baton.cli.cluster;

import org.jspecify.annotations.NullMarked;
