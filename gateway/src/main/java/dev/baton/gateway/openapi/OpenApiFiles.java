package dev.baton.gateway.openapi;

import dev.baton.gateway.pages.Pages;
import java.util.Map;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Lists the description and the files of Swagger UI. */
@Configuration(proxyBeanMethods = false)
class OpenApiFiles {
    private static final String SWAGGER_UI = "META-INF/resources/webjars/swagger-ui/5.35.1/";

    @Bean
    Pages openApiPages() {
        return new Pages(
                Map.of(
                        "/swagger-ui.html",
                        "swagger-ui/index.html",
                        "/swagger-ui/start.js",
                        "swagger-ui/start.js",
                        "/swagger-ui/swagger-ui.css",
                        SWAGGER_UI + "swagger-ui.css",
                        "/swagger-ui/swagger-ui-bundle.js",
                        SWAGGER_UI + "swagger-ui-bundle.js"),
                Map.of("/v3/api-docs", Description::json));
    }
}
