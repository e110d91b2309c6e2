package dev.shardleaf.bench.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
            <!-- table: setting -->
            <!-- end -->
            <!-- table: gets -->
            Old.
            <!-- end -->
            """;

    @TempDir
    Path results;

    @TempDir
    Path docs;

    @Test
    void runIsKeptAsItGoesAndPublishedOnlyOnceFinished() throws IOException {
        start("abc", 17, "gets", "20.0");
        assertThat(results.resolve("17/samples.jsonl")).content().contains("\"get\":2.5");
        assertThat(Run.read(results.resolve("17/" + Run.FILE)).tables().get(0).rows())
                .hasSize(2);
        assertRefused("not of one commit");

        Recording.finish();
        Path page = Files.writeString(docs.resolve("performance.md"), PAGE);
        new Publisher(results).publish(page);
        assertThat(page).content().contains("| Shardleaf | 20.0 |");
    }

    @Test
    void pageShowsTheJdksSideBySide() throws IOException {
        start("abc", 25, "gets", "30.0 (10.0-1,000)");
        Recording.finish();
        start("abc", 17, "gets", "20.0 (10.0-1,000)");
        Recording.finish();
        Path page = Files.writeString(docs.resolve("performance.md"), PAGE);
        Path chart = Files.writeString(docs.resolve("gets.svg"), "");

        new Publisher(results).publish(page);
        String published = Files.readString(page);
        assertThat(published)
                .contains("Before.", "Commit abc", "JDK 25 here.", "Costs $1.")
                .contains("| Shardleaf | 20.0 / 30.0 |", "| Peer | 10.0 |")
                .doesNotContain("Old.");
        assertThat(chart).content().contains("20.0 (10.0-1,000)");
        new Publisher(results).publish(page);
        assertThat(page).hasContent(published);
    }

    @Test
    void pageNeverMixesRuns() throws IOException {
        start("abc", 17, "gets", "20.0");
        Recording.finish();
        start("abc", 25, "puts", "30.0");
        Recording.finish();
        assertRefused("the table gets for each JDK");

        start("def", 25, "gets", "30.0");
        Recording.finish();
        assertRefused("not of one commit");
    }

    @Test
    void chartScalesToTheHighestSampleAndKeepsTextAsText() {
        List<List<String>> rows =
                List.of(List.of("Shardleaf", "500 (400-1,000)", ""), List.of("<script>&", "100", "0.20x"));

        assertThat(new Chart(new Figures("gets", "a<b", List.of("Store", "get", "Ratio"), rows)).svg())
                .contains("width=\"150.0\"", "width=\"30.0\"", "&lt;script&gt;&amp;", "a&lt;b")
                .doesNotContain("<script", "Ratio");
    }

    private void start(String commit, int jdk, String table, String ourTime) {
        var heading = new Run("bench demo", commit, "today", jdk, "JDK " + jdk + " here.\n", false, List.of());
        Recording.start(results.resolve(Integer.toString(jdk)), "demo", heading);
        Recording.sample("ours", List.of("5"), Map.of("get", 2.5));
        var figures = new MarkdownTable("Costs $1.", "Store", "get").named(table);
        figures.row("Shardleaf", ourTime);
        figures.row("Peer", "10.0");
    }

    private void assertRefused(String reason) throws IOException {
        Path page = Files.writeString(docs.resolve("performance.md"), PAGE);
        assertThatThrownBy(() -> new Publisher(results).publish(page)).hasMessageContaining(reason);
        assertThat(page).hasContent(PAGE);
    }
}
