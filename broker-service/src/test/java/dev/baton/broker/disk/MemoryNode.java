package dev.baton.broker.disk;

import java.util.random.RandomGenerator;

/** A file or a folder of a {@link MemoryDisk}: what a process sees of it, and what a power loss would leave. */
sealed interface MemoryNode permits MemoryFile, MemoryFolder {
    void sync();

    void losePower(RandomGenerator random);

    long usedBytes();
}
