package dev.shardleaf.bench.harness;

import dev.shardleaf.bench.report.Recording;
import dev.shardleaf.bench.report.Run.Figures;
import java.util.ArrayList;
import java.util.List;

/**
 * A table with a caption, ready for the docs. The first column names the row; the others hold figures. Each row is
 * recorded as it is added.
 */
public final class MarkdownTable {
    private final String caption;
    private final List<String> headings;
    private final List<List<String>> rows = new ArrayList<>();
    private String name;

    public MarkdownTable(String caption, String... headings) {
        this.caption = caption;
        this.headings = List.of(headings);
        name = Recording.follow(this::figures);
    }

    /** Gives it the name that marks its place in the docs, before the first row. Otherwise it is only numbered. */
    public MarkdownTable named(String name) {
        this.name = name;
        return this;
    }

    public void row(String... cells) {
        if (cells.length != headings.size()) {
            throw new IllegalArgumentException(
                    "The table has " + headings.size() + " columns, unlike " + List.of(cells));
        }
        rows.add(List.of(cells));
        Recording.tableChanged();
    }

    @Override
    public String toString() {
        return figures().markdown();
    }

    private Figures figures() {
        return new Figures(name, caption, headings, rows);
    }
}
