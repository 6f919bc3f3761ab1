package dev.baton.system.dashboard;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.baton.cli.traffic.TopicClient;
import dev.baton.system.process.OnSharedCluster;
import dev.baton.system.process.RealCluster;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.json.JsonMapper;

@Tag("tools")
@OnSharedCluster
class DashboardIT {
    private static final String HTML = "<img src=x onerror=alert(1)><script>alert(2)</script>&amp;\"'<b>";

    @RegisterExtension
    static final RealCluster cluster = RealCluster.shared();

    @RegisterExtension
    static final Chromium chromium = new Chromium();

    @Test
    void theMapShowsLeadersMoveAndThePageSaysWhenItsGatewayIsLost() {
        TopicClient orders = cluster.createTopic("orders", 3, 3);
        Page page = chromium.open(cluster.url("gateway-2"), "");
        Locator cells = row(page, "#map", "orders-0").locator("td");
        assertThat(cells).hasText(new String[] {"★ leader", "● in sync", "● in sync"});
        assertThat(row(page, "#nodes", "broker-2")).containsText("✓ yes");
        page.waitForCondition(() -> orders.write(0, 1).offset() > 0
                && !page.locator("#throughput .u-value").nth(1).innerText().matches("0|none"));

        long began = System.nanoTime();
        ProcessHandle.of(cluster.pid("broker-1").orElseThrow()).orElseThrow().destroyForcibly();
        assertThat(cells).hasText(new String[] {"✕ offline", "★ leader", "● in sync"});
        System.out.printf("The map showed the new leader after %d ms%n", (System.nanoTime() - began) / 1_000_000);

        assertThat(page.locator("#nodes")).containsText("✕ unreachable");
        assertThat(page.locator("#nodes")).containsText("would refuse writes");
        assertThat(row(page, "#timeline", "moved off broker-1").first()).containsText(Pattern.compile("\\d m?s$"));
        assertThat(page.locator("#nodes .summary")).hasText("▲ degraded");
        Chromium.photograph(page, "failover");

        cluster.node("freeze", "gateway-2");
        try {
            assertThat(page.locator("#lost")).isVisible();
            Chromium.photograph(page, "lost");
        } finally {
            cluster.node("thaw", "gateway-2");
        }
        assertThat(page.locator("#lost")).isHidden();
    }

    @Test
    void recordsAndNamesFullOfHtmlStayTextAndNumbersStayAsTheyWereTyped() {
        cluster.createTopic("notes", 1, 3);
        post(
                "/v1/topics/notes/records",
                Map.of("key", HTML, "value", HTML, "encoding", "text", "headers", Map.of(HTML, HTML)));
        String member = "<img src=x onerror=alert(1)>";
        post("/v1/groups/viewers/poll", Map.of("topics", List.of("notes"), "member", member, "session_timeout", "10m"));
        Page page = chromium.open(cluster.url("gateway-1"), "topics");

        page.getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName("notes"))
                .click();
        assertThat(page.locator("#records .data")).hasText(new String[] {HTML, HTML, HTML, HTML});

        page.getByLabel("Live tail").check();
        assertThat(page.locator("#records")).containsText("Waiting for records.");
        write(page, "1, \"key\": \"smuggled\"");
        assertThat(page.locator("#write")).containsText("the value is not JSON");
        String value = "{\"total\": 12.50, \"id\": 123456789012345678901234567890, \"é\": \"<i>🙂\"}";
        page.getByLabel("Key").fill(HTML);
        write(page, value);
        assertThat(page.locator("#write")).containsText("Written to partition 0 at offset 1.");
        assertThat(page.locator("#records .data")).hasText(new String[] {HTML, value});
        assertThat(page.locator("main img, main script, main b")).hasCount(0);
        Chromium.photograph(page, "records");

        page.getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName("Groups"))
                .click();
        assertThat(row(page, "#groups", "viewers").locator("td")).hasText(new String[] {"viewers", "notes", "1", "2"});
        page.getByText("viewers").click();
        assertThat(row(page, "#groups", "notes-0")).containsText(member);
        Chromium.photograph(page, "groups");
        cluster.call(
                        "gateway-1",
                        gateway -> gateway.delete("/v1/groups/viewers/members/%3Cimg%20src=x%20onerror=alert(1)%3E"))
                .orFail();
        cluster.call("gateway-1", gateway -> gateway.delete("/v1/groups/viewers"))
                .orFail();
    }

    @Test
    @Tag("full")
    void aThousandPartitionsCanBeSearched() {
        cluster.createTopic("wide", 1001, 1);
        Page page = chromium.open(cluster.url("gateway-1"), "");
        Locator rows = page.locator("#map tbody tr");

        assertThat(rows).hasCount(1000);
        Chromium.photograph(page, "wide");
        page.getByText("Show more").click();
        assertThat(row(page, "#map", "wide-1000")).containsText("★ leader");
        page.getByLabel("Filter by name").fill(" WIDE-99");
        assertThat(rows).hasCount(11);
        page.getByLabel("Only those in trouble").check();
        assertThat(page.locator("#map")).containsText("No partition matches.");
    }

    private static Locator row(Page page, String panel, String text) {
        return page.locator(panel + " tbody tr", new Page.LocatorOptions().setHasText(text));
    }

    private static void write(Page page, String value) {
        page.locator("textarea").fill(value);
        page.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName("Write"))
                .click();
    }

    private static void post(String path, Object body) {
        cluster.post("gateway-1", path, JsonMapper.shared().writeValueAsString(body))
                .orFail();
    }
}
