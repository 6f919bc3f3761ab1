package dev.baton.gateway.dashboard;

import dev.baton.gateway.pages.Pages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Lists what the page consists of. */
@Configuration(proxyBeanMethods = false)
class DashboardFiles {
    private static final String UPLOT = "META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final List<String> OWN = List.of(
            "style.css",
            "main.js",
            "api.js",
            "dom.js",
            "map.js",
            "nodes.js",
            "charts.js",
            "timeline.js",
            "topics.js",
            "records.js",
            "groups.js");

    @Bean
    Pages dashboardPages() {
        Map<String, String> files = new HashMap<>(Map.of(
                "/", "dashboard/index.html",
                "/dashboard/uplot.js", UPLOT + "uPlot.esm.js",
                "/dashboard/uplot.css", UPLOT + "uPlot.min.css"));
        OWN.forEach(name -> files.put("/dashboard/" + name, "dashboard/" + name));
        return new Pages(files);
    }
}
