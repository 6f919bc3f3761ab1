package dev.baton.controller.commit;

import java.util.function.LongFunction;

/** A choice that is made only when its turn comes, so that it sees every choice before it. */
@FunctionalInterface
public interface Decision<R> {

    /**
     * Adds its changes, if any, to the draft, or refuses by throwing a {@code ProblemException}.
     *
     * @return the reply, given the metadata version that holds the decision
     */
    LongFunction<R> decide(Draft draft);
}
