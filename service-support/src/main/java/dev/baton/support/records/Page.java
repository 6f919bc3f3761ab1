package dev.baton.support.records;

import dev.baton.protocol.batch.RecordBatch;
import dev.baton.protocol.batch.StoredRecord;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The committed records from {@code fromOffset} up to {@code nextOffset}, which may be none.
 *
 * @param batches hold those records, and perhaps others before and after them
 * @param endOffset null until a new leader knows it
 */
public record Page(
        List<RecordBatch> batches,
        long fromOffset,
        long nextOffset,
        @Nullable Long endOffset) {
    /** Decodes each record only when it is asked for. Safe on any one thread. */
    public Iterator<StoredRecord> records() {
        return new Iterator<>() {
            private final Iterator<RecordBatch> rest = batches.iterator();
            private Iterator<StoredRecord> inBatch = Collections.emptyIterator();
            private long offset = fromOffset;

            @Override
            public boolean hasNext() {
                return offset < nextOffset;
            }

            @Override
            public StoredRecord next() {
                while (!inBatch.hasNext()) {
                    inBatch = rest.next()
                            .records()
                            .filter(record -> record.offset() >= fromOffset)
                            .iterator();
                }
                offset++;
                return inBatch.next();
            }
        };
    }
}
