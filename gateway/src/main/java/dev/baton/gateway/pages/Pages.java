package dev.baton.gateway.pages;

import java.util.Map;
import java.util.function.Supplier;

/**
 * A bean of this type adds files.
 *
 * @param resourcesByPath for each exact path of a URL, a resource on the class path
 * @param jsonByPath for each exact path, a document that is built once, when it is first asked for
 */
public record Pages(Map<String, String> resourcesByPath, Map<String, Supplier<byte[]>> jsonByPath) {
    public Pages(Map<String, String> resourcesByPath) {
        this(resourcesByPath, Map.of());
    }
}
