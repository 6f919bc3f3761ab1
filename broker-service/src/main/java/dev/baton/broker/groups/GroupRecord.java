package dev.baton.broker.groups;

import dev.baton.protocol.message.Wire;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The value of a record in the groups topic, in the versioned form of {@link Wire}. */
record GroupRecord(String group, List<GroupEntry> entries) {
    /** Only there to be committed, which proves that its writer still led. */
    static final GroupRecord BARRIER = new GroupRecord("", List.of());

    byte[] encode() {
        return Wire.encode(this);
    }

    /** Throws a problem if the bytes are not a record that this release reads. */
    static GroupRecord decode(@Nullable ByteBuffer value) {
        byte[] bytes = new byte[value == null ? 0 : value.remaining()];
        if (value != null) {
            value.duplicate().get(bytes);
        }
        return Wire.decode(bytes, GroupRecord.class);
    }
}
