package dev.baton.broker.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file. One thread may write it while another syncs it. */
public interface DiskFile extends Closeable {
    long sizeBytes() throws IOException;

    /** Returns this many bytes, or fewer if the file ends first. */
    byte[] read(long position, int length) throws IOException;

    /** Writes all that remains in the buffer, and leaves the buffer's position where it is. */
    void write(long position, ByteBuffer bytes) throws IOException;

    /** Does nothing to a file that is no longer than this. */
    void truncate(long sizeBytes) throws IOException;

    /** Makes durable what was written before this call. After a failure, nobody knows what the disk holds. */
    void sync() throws IOException;
}
