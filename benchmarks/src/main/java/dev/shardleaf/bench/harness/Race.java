package dev.shardleaf.bench.harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Contenders that take turns at one workload, each time in a fresh JVM. The first is what the others are set against. */
public final class Race {
    /** A contender. Its {@code toString} is its JVM's first argument. */
    public interface Entrant {
        String title();

        List<String> jvmFlags();
    }

    private final Map<Entrant, Results> results;

    /** Runs the main class with the contender, a scratch directory, and then these arguments. It reports once. */
    public Race(List<? extends Entrant> entrants, int forks, Class<?> mainClass, Object... args) throws IOException {
        results = Turns.take(entrants, forks, entrant -> {
            try (var scratch = new Scratch()) {
                Object[] all = Stream.concat(Stream.of(entrant, scratch.directory()), Arrays.stream(args))
                        .toArray();
                try (var fork = new Fork(entrant.title(), entrant.jvmFlags(), mainClass, all)) {
                    return fork.report();
                }
            }
        });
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
