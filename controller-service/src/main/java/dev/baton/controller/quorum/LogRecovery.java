package dev.baton.controller.quorum;

import dev.baton.controller.folder.DataFolder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogFormat;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.apache.ratis.util.SizeInBytes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Goes through the Raft log before Ratis opens it. Ratis would refuse an entry that a power loss tore, since the zeros
 * that it preallocates follow it, and would accept a log that has lost committed entries.
 */
final class LogRecovery {

    private static final Logger LOG = LoggerFactory.getLogger(LogRecovery.class);
    private static final String OPEN_SEGMENT = "log_inprogress_";

    private final long appliedIndex;

    /** How far the snapshot and the entries read so far go without a gap. */
    private long reachedIndex;

    private long entriesInSegment;
    private long validBytesInSegment;

    private LogRecovery(long snapshotIndex, long markedIndex) {
        appliedIndex = Math.max(snapshotIndex, markedIndex);
        reachedIndex = snapshotIndex;
    }

    /** Cuts off a torn tail, and throws if an entry that was once applied is damaged or gone. */
    static void run(RaftStorage storage, long snapshotIndex, long markedIndex) throws IOException {
        var recovery = new LogRecovery(snapshotIndex, markedIndex);
        for (LogSegmentPath segment : LogSegmentPath.getLogSegmentPaths(storage)) {
            recovery.read(segment);
        }
        if (recovery.reachedIndex < markedIndex) {
            throw DataFolder.damaged(
                    "The Raft log in " + storage.getStorageDir().getCurrentDir()
                            + " has lost entries: this controller had applied index " + markedIndex
                            + ", but a segment is missing or cut short at index " + (recovery.reachedIndex + 1) + ".");
        }
    }

    private void read(LogSegmentPath segment) throws IOException {
        entriesInSegment = 0;
        validBytesInSegment = SegmentedRaftLogFormat.getHeaderLength();
        try {
            LogSegment.readSegmentFile(
                    segment.getPath().toFile(),
                    segment.getStartEnd(),
                    SizeInBytes.valueOf(RatisTuning.MAX_RECORD_BYTES),
                    CorruptionPolicy.EXCEPTION,
                    null,
                    this::count);
        } catch (IOException invalid) {
            cutTornTail(segment.getPath(), invalid);
        }
    }

    private void count(LogEntryProto entry) {
        entriesInSegment++;
        // Its length, its bytes and a checksum.
        validBytesInSegment += CodedOutputStream.computeMessageSizeNoTag(entry) + Integer.BYTES;
        if (entry.getIndex() == reachedIndex + 1) {
            reachedIndex++;
        }
    }

    private void cutTornTail(Path file, IOException invalid) throws IOException {
        // Ratis reports a read that the disk refuses just as it does bad bytes, and that is no reason to cut.
        Files.readAllBytes(file);
        String name = String.valueOf(file.getFileName());
        if (!name.startsWith(OPEN_SEGMENT)) {
            throw DataFolder.damaged(file + " is damaged (" + invalid.getMessage() + ").");
        }
        long invalidIndex = Long.parseLong(name.substring(OPEN_SEGMENT.length())) + entriesInSegment;
        if (invalidIndex <= appliedIndex) {
            throw DataFolder.damaged(file + " is damaged at index " + invalidIndex
                    + ", and this controller had applied index " + appliedIndex + ".");
        }
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.truncate(entriesInSegment == 0 ? 0 : validBytesInSegment);
            channel.force(true);
        }
        LOG.warn("Cut a half-written entry, index {}, off the end of {}", invalidIndex, file);
    }
}
