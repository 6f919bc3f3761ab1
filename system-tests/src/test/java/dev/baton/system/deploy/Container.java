package dev.baton.system.deploy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What a container engine would be told to run.
 *
 * @param command starts with the program, which is the image's entry point
 * @param mounts the folder that stands behind each path in the container
 */
record Container(
        String name,
        List<String> command,
        Map<String, String> environment,
        Map<String, Path> mounts,
        long memoryBytes) {}
