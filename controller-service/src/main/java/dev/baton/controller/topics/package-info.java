/**
 * Owns the creation and deletion of topics.
 * Calls commit, election and placement.
 */
@NullMarked
package dev.baton.controller.topics;

import org.jspecify.annotations.NullMarked;
