package dev.baton.broker.replication;

import dev.baton.protocol.metadata.Topic;
import dev.baton.protocol.metadata.TopicSetting;

/**
 * When a log begins its next segment. Retention removes whole segments, so unless the topic sets these limits they
 * follow its retention: with a week's segment, an hour's retention would never apply to a topic that keeps being written.
 */
record SegmentLimits(long bytes, long millis) {
    private static final int SEGMENTS_RETAINED = 10;
    private static final long MIN_BYTES = 64 << 10;
    private static final long MIN_MILLIS = 10_000;

    static SegmentLimits of(Topic topic) {
        return new SegmentLimits(
                limit(topic, TopicSetting.SEGMENT_BYTES, TopicSetting.RETENTION_BYTES, MIN_BYTES),
                limit(topic, TopicSetting.SEGMENT_MS, TopicSetting.RETENTION_MS, MIN_MILLIS));
    }

    private static long limit(Topic topic, TopicSetting segment, TopicSetting retention, long floor) {
        long retained = topic.setting(retention);
        return topic.config().containsKey(segment.key()) || retained < 0
                ? topic.setting(segment)
                : Math.min(topic.setting(segment), Math.max(floor, retained / SEGMENTS_RETAINED));
    }
}
