package dev.shardleaf.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportingTest {
    @Test
    void medianIgnoresOrderAndOutliers() {
        assertThat(new Samples(List.of(9_000.0, 1.0, 20.0)).withSpread()).isEqualTo("20.0 (1.00-9,000)");
        assertThat(new Samples(List.of(40.0, 10.0, 9_000.0, 20.0)).median()).isEqualTo(30);
        assertThat(new Samples(List.of(412.4)).withSpread()).isEqualTo("412");
    }

    @Test
    void eachContenderGetsItsOwnSamples() throws IOException {
        int[] turn = {0};
        Map<String, Results> results = Turns.take(List.of("b", "a"), 2, unused -> Map.of("turn", ++turn[0] * 100.0));
        assertThat(results.keySet()).containsExactly("b", "a");
        assertThat(results.get("b").get("turn").withSpread()).isEqualTo("250 (100-400)");
        assertThat(results.get("a").get("turn").withSpread()).isEqualTo("250 (200-300)");
    }

    @Test
    void ratioIsOfMedians() {
        var results = new Results();
        results.add(Map.of("slow", 300.0, "fast", 100.0));
        results.add(Map.of("slow", 900.0, "fast", 120.0));
        results.add(Map.of("slow", 200.0, "fast", 500.0));

        assertThat(results.get("slow").over(results.get("fast"))).isEqualTo("2.50x");
    }

    @Test
    void everyContenderGoesFirstInTurn() {
        List<String> contenders = List.of("a", "b", "c");

        assertThat(Turns.of(contenders, 1)).containsExactly("b", "c", "a");
        assertThat(Turns.of(contenders, 2)).containsExactly("c", "a", "b");
        assertThat(Turns.of(contenders, 3)).isEqualTo(contenders);
    }

    @Test
    void tableIsMarkdown() {
        var table = new MarkdownTable("Caption.", "Name", "Time");
        table.row("a|b", "1");

        assertThat(table).hasToString("Caption.\n\n| Name | Time |\n|---|--:|\n| a\\|b | 1 |\n");
    }

    @Test
    void forkReportsFiguresAndItsOwnDeath() throws IOException {
        try (var fork = new Fork("the halver", List.of(), Halver.class)) {
            assertThat(fork.ask("5")).isEqualTo(Map.of("one half", 2.5));
            assertThatIOException()
                    .isThrownBy(() -> fork.ask("five"))
                    .withMessageContaining("the halver ended with status 1");
        }
    }

    static final class Halver {
        private Halver() {}

        public static void main(String[] args) {
            System.setErr(new PrintStream(OutputStream.nullOutputStream())); // Its failure is expected.
            Forked.run(() -> Forked.serve(number -> Map.of("one half", Double.parseDouble(number) / 2)));
        }
    }
}
