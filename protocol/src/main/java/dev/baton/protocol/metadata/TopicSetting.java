package dev.baton.protocol.metadata;

import dev.baton.protocol.error.ErrorCode;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The keys of a topic's config, under Kafka's names. */
public enum TopicSetting {
    IDEMPOTENCY_KEYS("idempotency.keys", 1, 1_000_000),
    IDEMPOTENCY_MS("idempotency.ms", 1, Long.MAX_VALUE),
    MAX_MESSAGE_BYTES("max.message.bytes", 1, 8 << 20),
    MIN_INSYNC_REPLICAS("min.insync.replicas", 1, Short.MAX_VALUE),
    RETENTION_BYTES("retention.bytes", -1, Long.MAX_VALUE),
    RETENTION_MS("retention.ms", -1, Long.MAX_VALUE),
    SEGMENT_BYTES("segment.bytes", 1 << 10, 1 << 30),
    SEGMENT_MS("segment.ms", 1, Long.MAX_VALUE);

    private static final long WEEK_MILLIS = TimeUnit.DAYS.toMillis(7);

    private final String key;
    private final long min;
    private final long max;

    TopicSetting(String key, long min, long max) {
        this.key = key;
        this.min = min;
        this.max = max;
    }

    public static Optional<TopicSetting> named(String key) {
        return Stream.of(values()).filter(setting -> setting.key.equals(key)).findFirst();
    }

    public String key() {
        return key;
    }

    /** The value that holds where a topic sets none. For retention, -1 is no limit. */
    public long defaultFor(int replicationFactor) {
        return switch (this) {
            case IDEMPOTENCY_KEYS -> 100_000;
            case MAX_MESSAGE_BYTES -> 1 << 20;
            case MIN_INSYNC_REPLICAS -> (replicationFactor + 1) / 2;
            case RETENTION_BYTES -> -1;
            case IDEMPOTENCY_MS, RETENTION_MS, SEGMENT_MS -> WEEK_MILLIS;
            case SEGMENT_BYTES -> 1 << 30;
        };
    }

    /** Throws an {@code invalid_request} problem unless a topic with this factor may have the value. */
    public void check(long value, int replicationFactor) {
        long most = this == MIN_INSYNC_REPLICAS ? replicationFactor : max;
        if (value < min || value > most) {
            String range = most == Long.MAX_VALUE ? min + " or more" : "between " + min + " and " + most;
            String reason = this == MIN_INSYNC_REPLICAS ? " (the replication factor)" : "";
            throw ErrorCode.INVALID_REQUEST
                    .because(key + " must be " + range + reason + ", not " + value + ".")
                    .exception();
        }
    }
}
