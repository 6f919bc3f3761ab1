package dev.baton.broker.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** The crash tests prove something only if this disk really loses what a real one may. */
class MemoryDiskTest {
    private static final byte[] SYNCED = {1, 2};

    @Test
    void powerLossKeepsWhatWasSyncedAndDropsTearsOrKeepsTheRest() throws IOException {
        Set<String> outcomes = new TreeSet<>();
        for (int seed = 0; seed < 200; seed++) {
            MemoryDisk disk = diskWithFile(seed);
            disk.open("file").write(2, ByteBuffer.wrap(new byte[] {3, 4}));
            disk.kill();
            assertThat(disk.open("file").read(0, 9)).hasSize(4);

            disk.powerLoss();
            outcomes.add(Arrays.toString(disk.open("file").read(0, 9)));
        }

        assertThat(outcomes)
                .allMatch(bytes -> bytes.startsWith("[1, 2"))
                .contains("[1, 2]", "[1, 2, 3]", "[1, 2, 0, 4]", "[1, 2, 3, 4]");
    }

    @Test
    void powerLossMayUndoARenameButNeverHalfOfIt() throws IOException {
        Set<List<String>> outcomes = new HashSet<>();
        for (int seed = 0; seed < 50; seed++) {
            MemoryDisk disk = diskWithFile(seed);
            disk.rename("file", "other");
            disk.powerLoss();
            outcomes.add(disk.list(Disk.ROOT));
        }

        assertThat(outcomes).containsExactlyInAnyOrder(List.of("file"), List.of("other"));
    }

    @Test
    void secondFsyncDoesNotSaveWhatTheFirstFailedToWrite() throws IOException {
        MemoryDisk disk = diskWithFile(1);
        DiskFile file = disk.open("file");
        file.write(2, ByteBuffer.wrap(new byte[] {3}));
        disk.failNextSync();
        assertThatThrownBy(file::sync).isInstanceOf(IOException.class);
        file.sync();

        disk.powerLoss();

        assertThat(disk.open("file").read(0, 9)).isEqualTo(SYNCED);
    }

    private static MemoryDisk diskWithFile(long seed) throws IOException {
        var disk = new MemoryDisk(new ManualScheduler(), new SplittableRandom(seed));
        try (DiskFile file = disk.openOrCreate("file")) {
            file.write(0, ByteBuffer.wrap(SYNCED));
            file.sync();
        }
        disk.syncFolder(Disk.ROOT);
        return disk;
    }
}
