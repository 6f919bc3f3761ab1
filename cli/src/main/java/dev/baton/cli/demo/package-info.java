/**
 * Owns the demo: a throwaway cluster whose brokers are killed in turn under load.
 * May call cluster, traffic and exit.
 */
@NullMarked
package dev.baton.cli.demo;

import org.jspecify.annotations.NullMarked;
