package dev.shardleaf.bench.report;

import static java.util.stream.Collectors.joining;

import dev.shardleaf.bench.report.Run.Figures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs {@code ./shardleaf-bench --publish}, which fills the page of figures from the results of one run.
 *
 * <p>It replaces what lies between the lines {@code <!-- table: NAME -->} and {@code <!-- end -->}. A cell shows the median on each
 * JDK. The name {@code setting} stands for the commit and the machine. A chart {@code NAME.svg} beside the page is redrawn for the
 * oldest JDK. So that the page never mixes runs, nothing changes unless the results are of one commit and have every table.
 */
public final class Publisher {
    private static final Pattern MARKED =
            Pattern.compile("^<!-- table: (\\S+) -->\n((?:(?!<!-- table: ).*\n)*?)<!-- end -->$", Pattern.MULTILINE);
    private static final Pattern SPREAD = Pattern.compile("(?<=\\d) \\([\\d,.]+-[\\d,.]+\\)$");

    private final List<Run> runs = new ArrayList<>();

    /** Reads the finished suites under a directory. */
    Publisher(Path results) throws IOException {
        try (Stream<Path> files = Files.walk(results)) {
            for (Path file : files.filter(path -> path.endsWith(Run.FILE)).toList()) {
                runs.add(Run.read(file));
            }
        }
        runs.removeIf(run -> !run.complete());
        runs.sort(Comparator.comparingInt(Run::jdk).thenComparing(Run::started));
    }

    /** Takes the directory of the results, and the page. */
    public static void main(String[] args) throws IOException {
        try {
            new Publisher(Path.of(args[0])).publish(Path.of(args[1]));
            System.out.println("Rewrote " + args[1] + ".");
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + " Nothing changed. Publish the results of one whole run.");
            System.exit(1);
        }
    }

    void publish(Path page) throws IOException {
        List<String> commits = runs.stream().map(Run::commit).distinct().toList();
        if (commits.size() != 1) {
            throw new IllegalArgumentException("The finished results are not of one commit, but of " + commits + ".");
        }
        Files.writeString(
                page,
                MARKED.matcher(Files.readString(page))
                        .replaceAll(mark -> Matcher.quoteReplacement("<!-- table: %s -->\n%s<!-- end -->"
                                .formatted(mark.group(1), section(mark.group(1))))));
        for (Run run : runs) {
            for (Figures table : run.tables()) {
                Path chart = page.resolveSibling(table.name() + ".svg");
                if (Files.exists(chart) && run.jdk() == runs.get(0).jdk()) {
                    Files.writeString(chart, new Chart(table).svg());
                }
            }
        }
    }

    private String section(String name) {
        if (name.equals("setting")) {
            return runs.stream()
                    .map(run -> "- " + run.setting().lines().findFirst().orElseThrow() + "\n")
                    .distinct()
                    .collect(joining("", "- Commit " + runs.get(0).commit() + ".\n", ""));
        }
        var byJdk = new TreeMap<Integer, Figures>();
        for (Run run : runs) {
            run.tables().stream()
                    .filter(table -> table.name().equals(name))
                    .forEach(table -> byJdk.put(run.jdk(), table));
        }
        if (byJdk.size() < runs.stream().map(Run::jdk).distinct().count()) {
            throw new IllegalArgumentException("The results do not have the table " + name + " for each JDK.");
        }
        return sideBySide(List.copyOf(byJdk.values())).markdown();
    }

    /** Joins the same table of several JDKs cell by cell. What is the same on all of them is given once. */
    private static Figures sideBySide(List<Figures> tables) {
        Figures first = tables.get(0);
        List<List<String>> rows = IntStream.range(0, first.rows().size())
                .mapToObj(row -> IntStream.range(0, first.headings().size())
                        .mapToObj(column -> tables.stream()
                                .map(table -> table.rows().get(row).get(column))
                                .map(cell -> SPREAD.matcher(cell).replaceFirst(""))
                                .distinct()
                                .collect(joining(" / ")))
                        .toList())
                .toList();
        return new Figures(first.name(), first.caption(), first.headings(), rows);
    }
}
