package dev.baton.gateway.routing;

import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.Lane;
import dev.baton.protocol.metadata.Broker;

/** When a call may go to a broker, and how long to wait before the next. It never resends anything itself. */
public interface Resilience {
    /** The pause after so many failed attempts in a row, from 1. */
    long backoffMillis(int failures);

    /** Admits one call, or says why not. */
    Result<Permit> admit(Broker broker, Lane lane);

    /** The leaders may have changed, so nothing that went wrong before may hold a call back. */
    void reset();

    /** End it exactly once. */
    @FunctionalInterface
    interface Permit {
        void end(Ending ending);
    }

    enum Ending {
        ANSWERED,
        UNANSWERED,
        ABANDONED
    }
}
