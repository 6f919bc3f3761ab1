package dev.baton.support.http;

import dev.baton.protocol.runtime.Environment;
import java.util.List;
import org.springframework.boot.jetty.JettyServerCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Makes every error of a service a problem reply, and lets its routes take an {@link Exchange}. */
@Configuration(proxyBeanMethods = false)
@Import(ProblemRoutes.class)
public class HttpConfiguration {
    @Bean
    WebMvcConfigurer exchanges(Environment environment) {
        return new WebMvcConfigurer() {
            @Override
            public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
                resolvers.add(new ExchangeResolver(environment));
            }
        };
    }

    @Bean
    JettyServerCustomizer jettyRefusals() {
        return server -> {
            server.setErrorHandler(new JettyProblems());
            server.insertHandler(new UnreadBodies());
        };
    }
}
