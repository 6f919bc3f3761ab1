package dev.baton.protocol.runtime;

import dev.baton.protocol.error.ErrorCode;
import dev.baton.protocol.error.ProblemException;
import dev.baton.protocol.message.Call;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/** The calls that a node serves, with one handler for each. */
public final class Routes {
    private final Map<Class<?>, BiConsumer<?, ?>> handlers = new HashMap<>();

    /** A handler may refuse by throwing a {@link ProblemException} before it keeps or uses the responder. */
    public <R, C extends Call<R>> Routes on(Class<C> type, BiConsumer<C, Responder<R>> handler) {
        handlers.put(type, handler);
        return this;
    }

    /** Runs the call's handler. Call it on the node's thread. */
    @SuppressWarnings("unchecked") // on() ties each handler to its call's type.
    public <R> void dispatch(Call<R> call, Responder<R> responder) {
        var handler = (BiConsumer<Call<R>, Responder<R>>) handlers.get(call.getClass());
        if (handler == null) {
            responder.refuse(ErrorCode.UNKNOWN_ROUTE.because("This node does not serve "
                    + call.getClass().getSimpleName() + " calls. Check the addresses in the caller's settings."));
            return;
        }
        try {
            handler.accept(call, responder);
        } catch (ProblemException refusal) {
            responder.refuse(refusal.problem());
        }
    }
}
