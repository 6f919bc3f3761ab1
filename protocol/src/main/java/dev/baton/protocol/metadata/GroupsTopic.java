package dev.baton.protocol.metadata;

import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.error.Problem;

/** The internal topic that holds the consumer groups. No user's topic can have its name. */
public final class GroupsTopic {
    public static final String NAME = "__groups";

    /** Never changes, since a group's name picks its partition. */
    public static final int PARTITIONS = 8;

    /** Small, since only whole segments go, and the logs must fit in the reserve of a full disk. */
    public static final long SEGMENT_BYTES = 1 << 20;

    private GroupsTopic() {}

    public static boolean is(Topic topic) {
        return topic.name().equals(NAME);
    }

    /** The partition whose leader coordinates the group. The Java language fixes a string's hash. */
    public static int indexOf(String group) {
        return Math.floorMod(group.hashCode(), PARTITIONS);
    }

    public static Problem unknownGroup(String group) {
        return ErrorCode.UNKNOWN_GROUP.because(
                "There is no group '" + group + "'. Its first poll creates it: POST /v1/groups/" + group + "/poll");
    }
}
