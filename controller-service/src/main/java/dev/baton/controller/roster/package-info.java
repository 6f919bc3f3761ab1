/**
 * Owns who the controllers are: their addresses, and the data folder with which each joined the quorum.
 * Calls only the protocol, and service-support to report a bad setting.
 */
@NullMarked
package dev.baton.controller.roster;

import org.jspecify.annotations.NullMarked;
