package dev.baton.support.records;

import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.Place;
import dev.baton.protocol.metadata.Id;
import dev.baton.protocol.runtime.ByteBudget;
import dev.baton.protocol.runtime.Cancellable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows one partition. It keeps to the topic that it began with, so it never passes on to a namesake. */
public final class PartitionFeed implements Feed {
    private final RecordApi api;
    private final ReadRequest first;
    private Place from;
    private @Nullable Id topic;
    private Cancellable read = Cancellable.NOTHING;
    private boolean cancelled;

    /** Its text is a value for {@code from}. */
    private record Offset(long next) implements Bookmark {
        @Override
        public String text() {
            return Long.toString(next);
        }

        @Override
        public Bookmark after(int partition, long offset) {
            return new Offset(offset + 1);
        }
    }

    public PartitionFeed(RecordApi api, ReadRequest first) {
        this.api = api;
        this.first = first;
        from = first.from();
    }

    @Override
    public Cancellable next(long waitMillis, ByteBudget.Reservation memory, Consumer<Result<Portion>> then) {
        if (topic != null) {
            read(topic, waitMillis, memory, then);
        } else {
            api.topicId(first.topic(), first.timeoutMillis(), found -> {
                if (!cancelled) {
                    found.match(id -> read(id, waitMillis, memory, then), problem -> then.accept(problem.result()));
                }
            });
        }
        return () -> {
            cancelled = true;
            read.cancel();
        };
    }

    private void read(Id id, long waitMillis, ByteBudget.Reservation memory, Consumer<Result<Portion>> then) {
        topic = id;
        var request = new ReadRequest(
                first.topic(),
                id,
                first.partition(),
                from,
                first.limit(),
                first.maxBytes(),
                waitMillis,
                first.timeoutMillis());
        read = api.read(request, memory, result -> {
            read = Cancellable.NOTHING;
            then.accept(result.map(page -> take(id, page)));
        });
    }

    private Portion take(Id id, Page page) {
        from = new Place.At(page.nextOffset());
        Map<String, @Nullable Long> fields = new LinkedHashMap<>();
        fields.put("next_offset", page.nextOffset());
        fields.put("end_offset", page.endOffset());
        List<Run> runs = page.isEmpty() ? List.of() : List.of(new Run(first.partition(), page));
        return new Portion(id, new Offset(page.fromOffset()), runs, fields);
    }
}
