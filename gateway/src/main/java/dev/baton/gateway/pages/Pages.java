package dev.baton.gateway.pages;

import java.util.Map;

/**
 * A bean of this type adds files.
 *
 * @param resourcesByPath for each exact path of a URL, a resource on the class path
 */
public record Pages(Map<String, String> resourcesByPath) {}
