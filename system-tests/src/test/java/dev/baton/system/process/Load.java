package dev.baton.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.cli.traffic.Audit;
import dev.baton.cli.traffic.Traffic;
import java.util.function.Consumer;

/** Runs a story under the demo's traffic, and then demands that no client noticed more than a pause. */
public final class Load {
    private static final int WRITERS = 64;

    private final Traffic traffic;

    private Load(Traffic traffic) {
        this.traffic = traffic;
    }

    public static void unnoticed(RealCluster cluster, String topic, Consumer<Load> story) {
        unnoticed(new Traffic(cluster.url("gateway-1"), topic, WRITERS), story);
    }

    public static void unnoticed(Traffic traffic, Consumer<Load> story) {
        try (traffic) {
            traffic.warmUp();
            story.accept(new Load(traffic));
            Audit audit = traffic.finish();
            System.out.println(audit);
            assertThat(audit).matches(Audit::isClean, "nothing lost, duplicated, misread or failed");
        }
    }

    /** Returns once every writer has moved on after the event. */
    public void during(String what, Runnable event) {
        System.out.printf(
                "%s: slowest write %d ms%n", what, traffic.pauseDuring(event).toMillis());
    }
}
