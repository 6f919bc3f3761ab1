package dev.baton.support.cluster;

import dev.baton.protocol.error.Result;
import dev.baton.protocol.message.BrokerCall.Alive;
import dev.baton.protocol.message.BrokerCall.Ping;
import dev.baton.protocol.message.ControllerCall.Suspect;
import dev.baton.protocol.metadata.Broker;
import dev.baton.protocol.runtime.Deadline;
import dev.baton.protocol.runtime.Environment;
import java.util.HashSet;
import java.util.Set;

/**
 * Tells the controller about a broker that this node cannot reach. One failed call earns one report; further reports
 * take failed pings, since a call may also time out on a healthy leader that waits for its followers.
 */
public final class Suspicions {
    private static final long PING_MILLIS = 500;
    private static final long REPORT_MILLIS = 1_000;

    private final Environment environment;
    private final ControllerClient controller;
    private final MetadataWatcher watcher;
    private final Set<Long> suspects = new HashSet<>();

    public Suspicions(Environment environment, ControllerClient controller, MetadataWatcher watcher) {
        this.environment = environment;
        this.controller = controller;
        this.watcher = watcher;
    }

    public void raise(Broker broker) {
        if (suspects.add(broker.bootId())) {
            report(broker);
        }
    }

    private void report(Broker broker) {
        controller.attempt(new Suspect(broker.id(), broker.incarnation()), REPORT_MILLIS, ignored -> {});
        Deadline nextReport = Deadline.after(environment.scheduler(), PING_MILLIS);
        environment
                .network()
                .call(
                        broker.url(),
                        new Ping(),
                        PING_MILLIS,
                        answer -> nextReport.whenPassed(() -> {
                            boolean reached = answer instanceof Result.Ok<Alive> ok
                                    && ok.value().bootId() == broker.bootId();
                            if (!reached
                                    && broker.live()
                                    && broker.equals(watcher.current().brokers().get(broker.id()))) {
                                report(broker);
                            } else {
                                suspects.remove(broker.bootId());
                            }
                        }));
    }
}
