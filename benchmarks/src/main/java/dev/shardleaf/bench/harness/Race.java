package dev.shardleaf.bench.harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Contenders that take turns at one workload, each time in a fresh JVM. The first is what the others are set against. */
public final class Race {
    /** A contender. */
    public interface Entrant {
        String title();

        List<String> jvmFlags();
    }

    /** Measures a contender, which may keep files in the directory, and adds to its results. */
    @FunctionalInterface
    public interface Turn<T> {
        void take(T entrant, String directory, Results results) throws IOException;
    }

    private final Map<Entrant, Results> results = new LinkedHashMap<>();

    public <T extends Entrant> Race(List<T> entrants, int forks, Turn<T> turn) throws IOException {
        for (int fork = 0; fork < forks; fork++) {
            for (T entrant : Turns.of(entrants, fork)) {
                try (var scratch = new Scratch()) {
                    turn.take(
                            entrant,
                            scratch.directory().toString(),
                            results.computeIfAbsent(entrant, unused -> new Results()));
                }
            }
        }
    }

    /** Prints a column and a ratio for each figure, under its own name. A contender without it has empty cells. */
    public void print(String name, String caption, List<String> figures) {
        var headings = new ArrayList<>(List.of("Contender"));
        figures.forEach(figure -> headings.addAll(List.of(figure, "Ratio")));
        var table = new MarkdownTable(
                        caption + " A ratio is that row over the first: below 1, that row wins.",
                        headings.toArray(String[]::new))
                .named(name);
        Results first = results.values().iterator().next();
        results.forEach((entrant, its) -> {
            var cells = new ArrayList<>(List.of(entrant.title()));
            for (String figure : figures) {
                boolean compared = its.has(figure) && first.has(figure) && !its.equals(first);
                cells.add(its.has(figure) ? its.get(figure).withSpread() : "");
                cells.add(compared ? its.get(figure).over(first.get(figure)) : "");
            }
            table.row(cells.toArray(String[]::new));
        });
        System.out.println(table);
    }
}
