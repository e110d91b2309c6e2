package dev.shardleaf.bench.report;

import dev.shardleaf.bench.report.Run.Figures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs {@code ./shardleaf-bench --publish}: fills the marked places of the docs from the JSON of finished runs. */
public final class Publisher {
    private static final Pattern MARKED =
            Pattern.compile("^<!-- table: (\\S+) -->\n((?:(?!<!-- table: ).*\n)*?)<!-- end -->$", Pattern.MULTILINE);

    private final Path docs;
    private final List<Run> runs = new ArrayList<>();

    Publisher(Path results, Path docs) throws IOException {
        this.docs = docs;
        for (Path file : find(results, Run.FILE)) {
            Run run = Run.read(file);
            if (run.complete()) {
                runs.add(run);
            } else {
                System.err.println("Left out, because it was cut short: " + file);
            }
        }
        runs.sort(Comparator.comparingInt(Run::jdk).thenComparing(Run::started));
    }

    /** Takes the directory of the results, and that of the docs. */
    public static void main(String[] args) throws IOException {
        List<String> published = new Publisher(Path.of(args[0]), Path.of(args[1])).publish();
        if (published.isEmpty()) {
            System.err.println("No finished run in " + args[0] + " has a table that the docs mark. Nothing changed.");
            System.exit(1);
        }
        System.out.println("Rewrote " + String.join(", ", published) + ".");
    }

    /** Returns the names of the tables that it rewrote. A mark that no run has a table for stays as it is. */
    List<String> publish() throws IOException {
        var published = new ArrayList<String>();
        for (Path page : find(docs, ".md")) {
            String before = Files.readString(page);
            var after = new StringBuilder();
            int copied = 0;
            for (Matcher mark = MARKED.matcher(before); mark.find(); ) {
                String section = section(mark.group(1), Objects.requireNonNull(page.getParent()));
                if (!section.isEmpty()) {
                    after.append(before, copied, mark.start(2)).append(section).append('\n');
                    copied = mark.end(2);
                    published.add(mark.group(1));
                }
            }
            if (copied > 0) {
                Files.writeString(page, after.append(before, copied, before.length()));
            }
        }
        return published;
    }

    /** Shows the table for each JDK, from the latest run that has it. */
    private String section(String name, Path pageDirectory) throws IOException {
        var byJdk = new TreeMap<Integer, String>();
        for (Run run : runs) {
            for (Figures table : run.tables()) {
                if (table.name().equals(name)) {
                    Path chart = docs.resolve("performance/charts/" + name + "-jdk" + run.jdk() + ".svg");
                    String method = "\n**JDK " + run.jdk() + "**\n\n" + run.method();
                    byJdk.put(run.jdk(), method + "\n" + Run.show(table, pageDirectory, chart));
                }
            }
        }
        return String.join("", byJdk.values());
    }

    private static List<Path> find(Path directory, String ending) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(file -> file.toString().endsWith(ending))
                    .sorted()
                    .toList();
        }
    }
}
