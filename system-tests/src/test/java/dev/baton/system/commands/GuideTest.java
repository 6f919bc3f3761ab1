package dev.baton.system.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the guide's listings to the files that {@link ExamplesIT} runs. */
class GuideTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern LISTING = Pattern.compile("(?s)\\]\\(\\.\\./(examples/\\S+)\\)\n```\\w+\n(.*?)```\n");

    @Test
    void guideShowsEveryExampleAsItIsAndNoOtherCode() throws IOException {
        String guide = Files.readString(ROOT.resolve("docs/guide.md"));
        Map<String, String> shown = new TreeMap<>();
        LISTING.matcher(guide).results().forEach(listing -> shown.put(listing.group(1), listing.group(2)));
        Map<String, String> files = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(ROOT.resolve("examples"))) {
            for (Path path : paths.filter(Files::isRegularFile).toList()) {
                if (!path.getParent().endsWith("__pycache__")) {
                    files.put(ROOT.relativize(path).toString(), Files.readString(path));
                }
            }
        }

        assertThat(shown).isNotEmpty().containsExactlyInAnyOrderEntriesOf(files);
        assertThat(LISTING.matcher(guide).replaceAll("")).doesNotContain("```");
    }
}
