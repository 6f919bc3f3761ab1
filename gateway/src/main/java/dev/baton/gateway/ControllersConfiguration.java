package dev.baton.gateway;

import dev.baton.gateway.controllers.Backups;
import dev.baton.gateway.controllers.ControllerAdmin;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives the routes about the controllers their parts of the node. */
@Configuration(proxyBeanMethods = false)
class ControllersConfiguration {
    @Bean
    ControllerAdmin controllerAdmin(GatewayNode node) {
        return node.controllers();
    }

    @Bean
    Backups backups(GatewayNode node) {
        return node.backups();
    }
}
