/**
 * Owns the tests that run the built distribution as real processes, and kill, freeze and restart them.
 * May call the cli's http, traffic, cluster and exit packages.
 */
@NullMarked
package dev.baton.system.process;

import org.jspecify.annotations.NullMarked;
