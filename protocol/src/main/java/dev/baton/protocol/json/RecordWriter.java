package dev.baton.protocol.json;

import dev.baton.protocol.batch.Header;
import dev.baton.protocol.batch.RecordData;
import dev.baton.protocol.batch.StoredRecord;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Gives the records of one read their JSON form, in which they can be posted again. */
public final class RecordWriter {
    private final String topic;
    private final int partition;
    private final ReadEncoding wanted;

    public RecordWriter(String topic, int partition, ReadEncoding wanted) {
        this.topic = topic;
        this.partition = partition;
        this.wanted = wanted;
    }

    /** Adds a record whose bytes lie in an array. */
    public void write(StoredRecord record, JsonOutput out) {
        write(record, "", out);
    }

    /** The further fields are JSON, each after a comma. */
    public void write(StoredRecord record, String moreFields, JsonOutput out) {
        RecordData data = record.data();
        out.literal("{\"topic\":").string(topic);
        out.literal(",\"partition\":").number(partition);
        out.literal(",\"offset\":").number(record.offset());
        out.literal(",\"timestamp\":").number(data.timestamp());
        writeString(out.literal(",\"key\":"), data.key(), "key_encoding");
        Encoding encoding = encodingOf(data);
        out.literal(",\"value\":").value(encoding, data.value());
        out.literal(",\"encoding\":\"").literal(encoding.label()).literal("\",\"headers\":[");
        String separator = "";
        for (Header header : data.headers()) {
            if (!header.isReserved()) {
                byte[] value = header.value();
                out.literal(separator).literal("{\"key\":").string(header.key()).literal(",\"value\":");
                writeString(out, value == null ? null : ByteBuffer.wrap(value), "encoding");
                out.literal("}");
                separator = ",";
            }
        }
        out.literal("]").literal(moreFields).literal("}");
    }

    private void writeString(JsonOutput out, @Nullable ByteBuffer bytes, String encodingField) {
        Encoding encoding = textIfPossible(bytes);
        out.value(encoding, bytes);
        if (encoding == Encoding.BASE64) {
            out.literal(",\"").literal(encodingField).literal("\":\"base64\"");
        }
    }

    private Encoding encodingOf(RecordData data) {
        ByteBuffer value = data.value();
        return switch (wanted) {
            case AUTO ->
                Encoding.keptIn(data.headers())
                        .map(kept -> kept == Encoding.TEXT ? textIfPossible(value) : kept)
                        .orElseGet(() -> jsonIfPossible(value));
            case JSON -> jsonIfPossible(value);
            case TEXT -> textIfPossible(value);
            case BASE64 -> Encoding.BASE64;
        };
    }

    private Encoding jsonIfPossible(@Nullable ByteBuffer bytes) {
        return bytes == null ? Encoding.JSON : JsonScanner.detect(bytes);
    }

    private Encoding textIfPossible(@Nullable ByteBuffer bytes) {
        return bytes == null || JsonScanner.isUtf8(bytes) ? Encoding.TEXT : Encoding.BASE64;
    }
}
