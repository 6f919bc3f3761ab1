package dev.baton.support.node;

import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Runs work on the node's thread and waits for it: for start-up, shutdown and health, never for a request. */
public final class NodeThread {
    private final EventLoop loop;

    NodeThread(EventLoop loop) {
        this.loop = loop;
    }

    /** What the work throws is thrown here, and does not halt the process. */
    public <T> T call(Supplier<T> work) {
        if (loop.inEventLoop()) {
            return work.get();
        }
        try {
            return CompletableFuture.supplyAsync(work, loop).join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
    }

    public void run(Runnable work) {
        call(() -> {
            work.run();
            return true;
        });
    }
}
