package dev.baton.system.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.broker.BrokerApplication;
import dev.baton.cli.cluster.Ports;
import dev.baton.controller.ControllerApplication;
import dev.baton.gateway.GatewayApplication;
import dev.baton.protocol.message.Lane;
import dev.baton.support.access.Needs;
import dev.baton.support.access.Rule;
import dev.baton.support.node.Halt;
import jakarta.servlet.ServletContext;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** Finds the routes in the running services, so that one added later is walked too. */
class EveryRouteTest {
    private static final String SECRET = "the-secret-of-this-cluster";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** Each token is the name of a rule, and has just the right that the rule asks for. */
    private static final Map<Rule, String> LEAST_RIGHT = Map.of(
            Rule.READ_TOPIC, "read:topic:wa",
            Rule.WRITE_TOPIC, "write:topic:wa",
            Rule.ADMIN_TOPIC, "admin:topic:wa",
            Rule.READ_GROUP, "read:group:wa",
            Rule.WRITE_GROUP, "write:group:wa",
            Rule.ADMIN_GROUP, "admin:group:wa",
            Rule.READ_CLUSTER, "read:*",
            Rule.ADMIN_CLUSTER, "admin:*",
            Rule.LISTING, "admin:topic:other");

    private static final String ADMIN = Rule.ADMIN_CLUSTER.name();
    private static final String OUTSIDER = Rule.LISTING.name();
    private static final Deque<ConfigurableApplicationContext> services = new ArrayDeque<>();
    private static String gateway;

    private record Route(String method, String service, String pattern, HandlerMethod handler) {
        HttpResponse<String> call(String token) throws Exception {
            String path = pattern.replaceAll("\\{(topic|group)}", "walked").replaceAll("\\{\\w+}|\\*\\*", "0");
            return send(method, service + path + "?timeout=2s", token, "");
        }

        Rule rule() {
            Needs needs = handler.getMethodAnnotation(Needs.class);
            if (pattern.startsWith("/actuator")) {
                return Rule.READ_CLUSTER;
            }
            assertThat(needs).as("@Needs on %s", handler).isNotNull();
            return needs.value();
        }
    }

    @BeforeAll
    static void start(@TempDir Path dir) throws Exception {
        StringBuilder tokens = new StringBuilder("tokens:\n");
        for (Rule rule : Rule.values()) {
            byte[] hash =
                    MessageDigest.getInstance("SHA-256").digest(rule.name().getBytes(UTF_8));
            tokens.append("- {name: %s, sha256: %s, rights: ['%s']}\n"
                    .formatted(rule, HexFormat.of().formatHex(hash), LEAST_RIGHT.get(rule)));
        }
        Files.writeString(dir.resolve("tokens.yaml"), tokens);
        Files.writeString(dir.resolve("secret"), SECRET);
        int port = Ports.freeBlock();
        start(ControllerApplication.class, "controller", dir, port, port);
        start(BrokerApplication.class, "broker", dir, port + 1, port);
        start(GatewayApplication.class, "gateway", dir, port + 2, port);
        gateway = url(services.getFirst());
        await().atMost(Duration.ofMinutes(2))
                .until(() ->
                        send("PUT", gateway + "/v1/topics/orders", ADMIN, "").statusCode() / 100 == 2);
    }

    private static void start(Class<?> application, String name, Path dir, int port, int controllerPort) {
        Halt halt = Throwable::printStackTrace;
        services.push(new SpringApplicationBuilder(application)
                .initializers(context -> context.getBeanFactory().registerSingleton("halt", halt))
                .run(
                        "--spring.config.name=" + name,
                        "--server.port=" + port,
                        "--baton.node-id=1",
                        "--baton.data-dir=" + dir.resolve(name),
                        "--baton.controllers=http://127.0.0.1:" + controllerPort,
                        "--baton.default-replication-factor=1",
                        "--baton.fence-after=1m",
                        "--baton.auth.tokens-file=" + dir.resolve("tokens.yaml"),
                        "--baton.auth.cluster-secret-file=" + dir.resolve("secret")));
    }

    @AfterAll
    static void stop() {
        services.forEach(ConfigurableApplicationContext::close);
    }

    private static String url(ConfigurableApplicationContext service) {
        return "http://127.0.0.1:" + service.getEnvironment().getProperty("local.server.port");
    }

    private static HttpResponse<String> send(String method, String url, String token, String body) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(url)).method(method, BodyPublishers.ofString(body));
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        return HTTP.send(request.build(), BodyHandlers.ofString());
    }

    private static List<Route> routes() {
        List<Route> routes = new ArrayList<>();
        for (var service : services) {
            for (var mapping : service.getBeansOfType(RequestMappingInfoHandlerMapping.class)
                    .values()) {
                mapping.getHandlerMethods().forEach((info, handler) -> {
                    var methods = info.getMethodsCondition().getMethods();
                    for (String pattern : info.getPatternValues()) {
                        for (Object method : methods.isEmpty() ? List.of("GET", "POST") : methods) {
                            routes.add(new Route(method.toString(), url(service), pattern, handler));
                        }
                    }
                });
            }
        }
        return routes;
    }

    private static void assertRefused(HttpResponse<String> response, int status, String code) {
        assertThat(response.statusCode()).as("%s", response.request()).isEqualTo(status);
        assertThat(response.body()).contains("\"code\":\"" + code + "\"");
    }

    @Test
    void everyRouteRefusesNoTokenAWrongOneAndOneWithTooFewRights() throws Exception {
        assertThat(routes())
                .extracting(Route::pattern)
                .contains("/v1/cluster", "/actuator/prometheus", "/v1/topics/{topic}/partitions/{partition}/records");
        for (Route route : routes()) {
            assertRefused(route.call("wrong"), 401, "unauthenticated");
            assertRefused(route.call(SECRET), 401, "unauthenticated");
            if (route.pattern().equals("/actuator/health")) {
                assertThat(route.call(null).body()).contains("status").doesNotContain("components");
                assertThat(route.call(OUTSIDER).body()).contains("status").doesNotContain("components");
                continue;
            }
            assertRefused(route.call(null), 401, "unauthenticated");
            if (route.pattern().equals("/error")) {
                assertRefused(route.call(ADMIN), 403, "forbidden");
                continue;
            }
            if (route.rule() != Rule.LISTING) {
                assertRefused(route.call(OUTSIDER), 403, "forbidden");
            }
            if (!route.method().equals("GET")) {
                assertRefused(route.call(Rule.READ_CLUSTER.name()), 403, "forbidden");
            }
            if (route.method().equals("PUT") || route.method().equals("DELETE")) {
                assertRefused(route.call(Rule.WRITE_TOPIC.name()), 403, "forbidden");
            }
            assertThat(route.call(route.rule().name()).statusCode())
                    .as("%s", route)
                    .isNotIn(401, 403, 500);
        }
    }

    @Test
    void noTokenOpensAnInternalRoute() throws Exception {
        List<String> urls = services.stream()
                .flatMap(service -> service.getBean(ServletContext.class).getServletRegistrations().values().stream()
                        .flatMap(servlet -> servlet.getMappings().stream())
                        .filter(path -> !path.equals("/"))
                        .map(path -> url(service) + path))
                .toList();

        assertThat(urls).hasSize(2 * Lane.values().length).noneMatch(url -> url.startsWith(gateway));
        for (String url : urls) {
            for (String token : Arrays.asList(null, "wrong", ADMIN)) {
                assertRefused(send("POST", url, token, ""), 401, "unauthenticated");
            }
        }
    }

    @Test
    void aTokenLearnsNothingOfTheTopicsThatItMayNotRead() throws Exception {
        String topics = gateway + "/v1/topics";
        send("PUT", topics + "/other-1", OUTSIDER, "");

        assertThat(send("GET", topics, ADMIN, "").body()).contains("orders", "other-1");
        assertThat(send("GET", topics, OUTSIDER, "").body()).contains("other-1").doesNotContain("orders");
        assertThat(send("GET", topics + "/orders", OUTSIDER, "").body())
                .isEqualTo(send("GET", topics + "/absent", OUTSIDER, "").body().replace("absent", "orders"));
    }

    @Test
    void aRightToAGroupOpensNoTopic() throws Exception {
        String group = gateway + "/v1/groups/walkers";
        String poll = """
                {"topics": ["orders"], "member": "a"}""";
        String offsets = """
                {"member": "a", "offsets": [{"topic": "orders", "partition": 0, "offset": 0}]}""";
        String reset = """
                {"topic": "orders", "to": "latest"}""";
        assertThat(send("POST", group + "/poll", ADMIN, poll).statusCode()).isEqualTo(200);

        String token = Rule.ADMIN_GROUP.name();
        assertRefused(send("POST", group + "/poll", token, poll), 403, "forbidden");
        assertRefused(send("POST", group + "/commit", token, offsets), 403, "forbidden");
        assertRefused(send("POST", group + "/reset", token, reset), 403, "forbidden");
        assertThat(send("GET", group, token, "").body()).contains("walkers").doesNotContain("orders");
        assertThat(send("GET", gateway + "/v1/groups", token, "").body())
                .contains("walkers")
                .doesNotContain("orders");
        assertThat(send("GET", gateway + "/v1/groups", OUTSIDER, "").body()).doesNotContain("walkers");
    }
}
