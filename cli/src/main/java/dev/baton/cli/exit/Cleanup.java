package dev.baton.cli.exit;

import java.util.function.Supplier;

/** Runs an action once, when its block ends or the JVM is told to exit, unless it was dismissed first. */
public final class Cleanup implements AutoCloseable {
    private final Runnable action;
    private boolean due = true;

    private Cleanup(Runnable action) {
        this.action = action;
    }

    public static Cleanup of(Runnable action) {
        Cleanup cleanup = new Cleanup(action);
        Runtime.getRuntime().addShutdownHook(new Thread(cleanup::close, "cleanup"));
        return cleanup;
    }

    /** Does work that the action must undo. After Ctrl-C it either finishes before the action, or never begins. */
    public synchronized <T> T guard(Supplier<T> work) {
        if (!due) {
            throw Failure.of("Interrupted.");
        }
        return work.get();
    }

    public synchronized void dismiss() {
        due = false;
    }

    @Override
    public synchronized void close() {
        if (due) {
            due = false;
            action.run();
        }
    }
}
