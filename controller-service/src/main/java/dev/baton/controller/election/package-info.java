/**
 * Owns the rules, all pure functions, for who leads a partition, who is in its ISR and who may lead it next.
 * Calls only the protocol.
 */
@NullMarked
package dev.baton.controller.election;

import org.jspecify.annotations.NullMarked;
