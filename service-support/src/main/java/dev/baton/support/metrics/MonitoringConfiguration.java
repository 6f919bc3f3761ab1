package dev.baton.support.metrics;

import dev.baton.protocol.message.NodeCall.Checkup;
import dev.baton.protocol.runtime.Environment;
import dev.baton.protocol.runtime.Routes;
import dev.baton.support.health.Checkups;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.jetty.JettyServerCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Measures a service's requests, and lets gateways ask for its health. */
@Configuration(proxyBeanMethods = false)
public class MonitoringConfiguration {
    @Bean
    RequestMeters requestMeters(MeterRegistry registry) {
        return new RequestMeters(registry);
    }

    @Bean
    JettyServerCustomizer requestCounting(RequestMeters meters) {
        return server -> server.insertHandler(meters.handler());
    }

    @Bean
    Checkups checkups(Environment environment, ObjectProvider<HealthEndpoint> endpoint, ObjectProvider<Routes> routes) {
        var checkups = new Checkups(environment.scheduler(), endpoint::getObject);
        routes.ifAvailable(served -> served.on(Checkup.class, (call, responder) -> checkups.run(responder::answer)));
        return checkups;
    }
}
