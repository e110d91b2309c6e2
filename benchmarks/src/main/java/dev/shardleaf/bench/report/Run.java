package dev.shardleaf.bench.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Collectors;

/**
 * One suite's run on one JDK, as {@code run.json} holds it.
 *
 * @param command the command line that repeats it
 * @param complete false while it runs, and for good if it was cut short
 */
public record Run(
        String command,
        String commit,
        String started,
        int jdk,
        String setting,
        boolean complete,
        List<Figures> tables) {
    static final String FILE = "run.json";
    static final ObjectMapper JSON = new ObjectMapper();

    /** A table. Its name is that of its chart, and of its mark in the docs. The first column names the row. */
    public record Figures(String name, String caption, List<String> headings, List<List<String>> rows) {
        public String markdown() {
            var text = new StringBuilder(caption + "\n\n" + line(headings));
            text.append("|---").append("|--:".repeat(headings.size() - 1)).append("|\n");
            rows.forEach(row -> text.append(line(row)));
            return text.toString();
        }

        private static String line(List<String> cells) {
            return cells.stream()
                    .map(cell -> cell.replace("|", "\\|"))
                    .collect(Collectors.joining(" | ", "| ", " |\n"));
        }
    }

    static Run read(Path file) throws IOException {
        return JSON.readValue(file.toFile(), Run.class);
    }

    /** Writes the JSON, the tables and the charts. A kill leaves the JSON either old or new. */
    void write(Path directory) throws IOException {
        Path draft = Files.createDirectories(directory).resolve(FILE + ".new");
        JSON.writerWithDefaultPrettyPrinter().writeValue(draft.toFile(), this);
        Files.move(draft, directory.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
        var page = new StringBuilder(complete ? "" : "This run has not finished.\n\n")
                .append("    %s\n\nCommit %s. %s".formatted(command, commit, setting));
        for (Figures table : tables) {
            page.append('\n').append(show(table, directory));
        }
        Files.writeString(directory.resolve("tables.md"), page);
    }

    /** Writes the table's chart into a directory, if it has one, and returns Markdown that shows both on a page there. */
    private static String show(Figures table, Path directory) throws IOException {
        var chart = new Chart(table);
        if (chart.isEmpty()) {
            return table.markdown();
        }
        Files.writeString(directory.resolve(table.name() + ".svg"), chart.svg());
        return "%s\n![The same as a chart](%s.svg)\n".formatted(table.markdown(), table.name());
    }
}
