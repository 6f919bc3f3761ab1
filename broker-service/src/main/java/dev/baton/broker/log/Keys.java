package dev.baton.broker.log;

import dev.baton.broker.disk.Disk;
import dev.baton.protocol.batch.Hash;
import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.error.Result;
import dev.baton.protocol.metadata.PartitionId;
import dev.baton.protocol.metadata.TopicSetting;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The idempotency keys that one log remembers. Every call and every callback is on the node's thread. */
public final class Keys {
    private static final Logger LOG = LoggerFactory.getLogger(Keys.class);

    /** How a search ended. */
    public sealed interface Search {
        /** The latest entry of each key that has one. It may be one that the log no longer {@link #remembers}. */
        record Found(Map<Hash, KeyEntry> entries) implements Search {}

        /** Entries are missing, so nobody can say that a key is new. A {@link KeyMender} cures that. */
        record Incomplete() implements Search {}

        record Failed(String reason) implements Search {}
    }

    private final PartitionId id;
    private final Volume volume;
    private final KeyFiles files;
    private final LogWriter writer;
    private final LogReader reader;
    private final TaskQueue searches = new TaskQueue();
    private long rememberMillis = TopicSetting.IDEMPOTENCY_MS.defaultFor(1);

    /** Nothing may be dropped before the topic's limit is known. */
    private long rememberCount = Integer.MAX_VALUE;

    private boolean failing;

    Keys(PartitionId id, Volume volume, KeyFiles files, LogWriter writer, LogReader reader) {
        this.id = id;
        this.volume = volume;
        this.files = files;
        this.writer = writer;
        this.reader = reader;
    }

    public void configure(long millis, long count) {
        rememberMillis = millis;
        rememberCount = count;
        dropOldFiles();
    }

    /** How many keyed batches the log has ever held, which is the number of the next. */
    public long count() {
        return journal().range().end();
    }

    /** Whether the entry is within the topic's limits of age and count. */
    public boolean remembers(KeyEntry entry) {
        return count() - entry.number() <= rememberCount
                && volume.scheduler().wallClockMillis() - entry.stamp().appendMillis() <= rememberMillis;
    }

    /** Searches the batches appended so far, committed or not. With nothing on disk to search, it answers at once. */
    public void search(Set<Hash> keys, Consumer<Search> then) {
        searches.add(finished -> {
            List<KeyEntry> unwritten = journal().unwritten().stream()
                    .filter(entry -> keys.contains(entry.stamp().key()))
                    .toList();
            KeyView view = view(writer.state(), journal().written().startingAtLeastAt(count() - searchedCount()));
            Consumer<Search> end = result -> {
                failing = result instanceof Search.Failed;
                then.accept(result);
                finished.run();
            };
            if (view.range().size() == 0) {
                end.accept(latestOf(List.of(), unwritten));
                return;
            }
            KeyTable table = journal().table();
            long salt = volume.scheduler().nowMillis();
            Disk.Work<Search> work = () -> search(table, view, keys, salt, unwritten);
            Consumer<IOException> failed = failure -> {
                if (!failing && !writer.stopped()) {
                    LOG.error("Log {} cannot search its idempotency keys", id, failure);
                }
                end.accept(new Search.Failed(failure.toString()));
            };
            if (table.isFarFrom(view.range())) {
                volume.readAtLength(work, end, failed);
            } else {
                volume.disk().background(Disk.Lane.READ, work, end, failed);
            }
        });
    }

    /** The stored bytes of a range within one file, for another replica to check and take what it lacks. */
    public void copy(KeyRange part, Consumer<Result<byte[]>> then) {
        volume.disk()
                .background(
                        Disk.Lane.READ,
                        () -> Result.ok(files.readBytes(part)),
                        then,
                        failure -> then.accept(ErrorCode.RECORDS_DAMAGED
                                .because("The keys cannot be read from this broker's disk: " + failure)
                                .result()));
    }

    /** Mends the keys of the log as it is. */
    public KeyMender mender() {
        return new KeyMender(
                writer, reader::keyEntries, state -> view(state, state.keys().written()));
    }

    /**
     * Gathers the keys of the log that this snapshot would start or extend. They are harmless if it never does. Their
     * batches lie past this log's end, so it is not searched for them.
     */
    public KeyMender menderFor(byte[] snapshot) {
        Snapshot start = Snapshot.decode(snapshot);
        return new KeyMender(
                writer,
                KeyMender.LogSearch.NONE,
                state -> new KeyView(files, start.keys(), start.epochs(), start.offset()));
    }

    /** One file more than is searched stays, for the keys that a truncation brings back within the limit. */
    void dropOldFiles() {
        if (!writer.stopped() && journal().keepLast(searchedCount() + KeyRange.KEYS_PER_FILE)) {
            writer.changed();
        }
    }

    /** However low the topic's limits, a gateway's resend must find the batch that it sent a moment ago. */
    private long searchedCount() {
        return Math.max(rememberCount, KeyRange.KEYS_PER_FILE);
    }

    private static Search search(KeyTable table, KeyView view, Set<Hash> keys, long salt, List<KeyEntry> unwritten)
            throws IOException {
        try {
            return latestOf(table.search(view, keys, salt), unwritten);
        } catch (KeyTable.MissingEntryException missing) {
            return new Search.Incomplete();
        }
    }

    private static Search latestOf(List<KeyEntry> stored, List<KeyEntry> unwritten) {
        return new Search.Found(Stream.concat(stored.stream(), unwritten.stream())
                .collect(Collectors.toMap(
                        entry -> entry.stamp().key(),
                        entry -> entry,
                        BinaryOperator.maxBy(Comparator.comparingLong(KeyEntry::number)))));
    }

    private KeyView view(LogState state, KeyRange range) {
        return new KeyView(files, range, state.epochs(), state.endOffset());
    }

    private KeyJournal journal() {
        return writer.state().keys();
    }
}
