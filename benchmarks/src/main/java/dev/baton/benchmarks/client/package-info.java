/**
 * Owns the records that are written, and the two ways to write and read them: HTTP and Kafka's client.
 * Calls no other package.
 */
@NullMarked
package dev.baton.benchmarks.client;

import org.jspecify.annotations.NullMarked;
