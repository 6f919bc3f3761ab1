/**
 * Owns the coordination of consumer groups: their offsets, their members, and their log. Part of the core.
 * Calls classic, leader, log, repair, the protocol and service support.
 */
@NullMarked
package dev.baton.broker.groups;

import org.jspecify.annotations.NullMarked;
