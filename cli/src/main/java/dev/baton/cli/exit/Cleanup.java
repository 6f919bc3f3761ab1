package dev.baton.cli.exit;

import java.io.UncheckedIOException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Supplier;

/** Runs an action once, when its block ends or the JVM is told to exit, unless it was dismissed first. */
public final class Cleanup implements AutoCloseable {
    /** One hook runs them all, innermost first: separate hooks would run at once, and undo each other's ground. */
    private static final Deque<Cleanup> PENDING = new ConcurrentLinkedDeque<>();

    private static volatile boolean exiting;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Cleanup::closeAll, "cleanup"));
    }

    private final Runnable action;
    private boolean due = true;

    private Cleanup(Runnable action) {
        this.action = action;
    }

    public static Cleanup of(Runnable action) {
        Cleanup cleanup = new Cleanup(action);
        PENDING.push(cleanup);
        return cleanup;
    }

    public static boolean isExiting() {
        return exiting;
    }

    /** Does work that the action must undo. After Ctrl-C it either finishes before the action, or never begins. */
    public synchronized <T> T guard(Supplier<T> work) {
        if (exiting) {
            throw Failure.of("Interrupted.");
        }
        return work.get();
    }

    public synchronized void dismiss() {
        due = false;
    }

    @Override
    public synchronized void close() {
        try {
            if (due) {
                due = false;
                action.run();
            }
        } finally {
            PENDING.remove(this);
        }
    }

    private static void closeAll() {
        exiting = true;
        for (Cleanup cleanup : PENDING) {
            try {
                cleanup.close();
            } catch (Failure | UncheckedIOException failed) {
                System.err.println("baton: " + failed.getMessage());
            }
        }
    }
}
