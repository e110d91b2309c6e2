package dev.shardleaf.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardleaf.bench.harness.MarkdownTable;
import dev.shardleaf.bench.report.Run.Figures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordingTest {
    private static final String PAGE = """
            Before.
            <!-- table: gets -->
            Old.
            <!-- end -->
            <!-- table: puts -->
            Not measured again.
            <!-- end -->
            """;

    @Test
    void runIsKeptAsItGoesAndPublishedOnlyOnceFinished(@TempDir Path results, @TempDir Path docs) throws IOException {
        Path page = Files.writeString(docs.resolve("performance.md"), PAGE);
        Recording.start(results, "demo", new Run("bench demo", "abc", "today", 17, "A machine.\n", false, List.of()));
        Recording.sample("ours", List.of("5"), Map.of("get", 2.5));
        var table = new MarkdownTable("Costs $1.", "Store", "get").named("gets");
        table.row("Shardleaf", "20.0 (10.0-1,000)");
        table.row("Peer", "10.0");

        assertThat(results.resolve("samples.jsonl")).content().contains("\"get\":2.5");
        assertThat(Run.read(results.resolve(Run.FILE)).tables().get(0).rows()).hasSize(2);
        assertThat(new Publisher(results, docs).publish()).isEmpty();
        assertThat(page).hasContent(PAGE);

        Recording.finish();
        assertThat(new Publisher(results, docs).publish()).containsExactly("gets");
        String published = Files.readString(page);
        assertThat(published)
                .contains("Before.", table.toString(), "Commit abc", "charts/gets-jdk17.svg", "Not measured again.")
                .doesNotContain("Old.");
        assertThat(docs.resolve("performance/charts/gets-jdk17.svg")).exists();

        new Publisher(results, docs).publish();
        assertThat(page).hasContent(published);
    }

    @Test
    void chartScalesToTheHighestSampleAndKeepsTextAsText() {
        List<List<String>> rows =
                List.of(List.of("Shardleaf", "500 (400-1,000)", ""), List.of("<script>&", "100", "0.20x"));

        assertThat(new Chart(new Figures("gets", "a<b", List.of("Store", "get", "Ratio"), rows)).svg())
                .contains("width=\"150.0\"", "width=\"30.0\"", "&lt;script&gt;&amp;", "a&lt;b")
                .doesNotContain("<script", "Ratio");
    }
}
