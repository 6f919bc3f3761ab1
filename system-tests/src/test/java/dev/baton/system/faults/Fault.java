package dev.baton.system.faults;

import java.util.Locale;

/** What the runner can do to a cluster. */
enum Fault {
    KILL_LEADER,
    KILL_ACTIVE_CONTROLLER,
    KILL_GATEWAY,
    /** Leaves too few replicas, so that writes are refused. */
    KILL_TWO_BROKERS,
    KILL_SEVERAL,
    KILL_ALL,
    STOP_LEADER,
    STOP_ANY,
    FREEZE_LEADER,
    FREEZE_ACTIVE_CONTROLLER,
    FREEZE_SEVERAL,
    ISOLATE_LEADER,
    ISOLATE_ACTIVE_CONTROLLER,
    /** From the other brokers, the controllers or the gateways; one way or both. */
    CUT_LEADER_FROM_ONE_ROLE,
    CUT_ONE_WAY_AT_RANDOM,
    SPLIT_IN_TWO,
    WIPE_BROKER,
    CORRUPT_BROKER;

    boolean destroysData() {
        return this == WIPE_BROKER || this == CORRUPT_BROKER;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
