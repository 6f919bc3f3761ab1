package dev.baton.system.dashboard;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.baton.system.process.OnSharedCluster;
import dev.baton.system.process.RealCluster;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("full")
@OnSharedCluster
class SwaggerUiIT {
    @RegisterExtension
    static final RealCluster cluster = RealCluster.shared();

    @RegisterExtension
    static final Chromium chromium = new Chromium();

    @Test
    void theExamplesCreateATopicWriteToItAndReadIt() {
        Page page = chromium.open(cluster.url("gateway-1"), "");
        page.locator("nav a[href='swagger-ui.html']").click();

        assertThat(tryOut(page, "Topics-createTopic")).containsText("replication_factor");
        assertThat(tryOut(page, "Write-write")).containsText("written");
        assertThat(tryOut(page, "Read-read")).containsText("user-7");
    }

    private static Locator tryOut(Page page, String operation) {
        Locator block = page.locator("#operations-" + operation);
        block.locator(".opblock-summary-control").click();
        block.locator(".try-out__btn").click();
        block.locator(".execute").click();
        return block.locator(".live-responses-table");
    }
}
