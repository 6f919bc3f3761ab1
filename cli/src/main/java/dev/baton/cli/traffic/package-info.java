/**
 * Owns a load of numbered records, and the audit that reads the log back to count what became of them.
 * May call http and exit.
 */
@NullMarked
package dev.baton.cli.traffic;

import org.jspecify.annotations.NullMarked;
