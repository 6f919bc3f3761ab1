package dev.baton.gateway.groups;

import dev.baton.protocol.message.GroupCall.Subscription;
import dev.baton.protocol.message.Place;
import org.jspecify.annotations.Nullable;

/**
 * One poll of a group.
 *
 * @param commit the receipt of an earlier poll
 * @param from where the group starts on a topic that is new to it; never an offset
 * @param timeoutMillis how long to keep trying, beyond the wait
 */
public record PollRequest(
        String group,
        Subscription subscription,
        @Nullable String commit,
        Place from,
        int limit,
        int maxBytes,
        long waitMillis,
        long timeoutMillis) {}
