package dev.baton.support.node;

import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.springframework.boot.jetty.JettyServerCustomizer;

/** The web server's settings that Spring has no property for. */
final class JettyTuning implements JettyServerCustomizer {
    /** After a failover every client connects at once, and one that finds the queue full waits a second to try again. */
    private static final int ACCEPT_QUEUE_CONNECTIONS = 4096;

    @Override
    public void customize(Server server) {
        for (var connector : server.getConnectors()) {
            ((ServerConnector) connector).setAcceptQueueSize(ACCEPT_QUEUE_CONNECTIONS);
            // The cache would take 100 KB of heap for each connection that carries a second request.
            connector
                    .getConnectionFactory(HttpConnectionFactory.class)
                    .getHttpConfiguration()
                    .setHeaderCacheSize(0);
        }
    }
}
