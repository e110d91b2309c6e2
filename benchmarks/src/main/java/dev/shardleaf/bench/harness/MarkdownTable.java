package dev.shardleaf.bench.harness;

import java.util.List;

/** A table with a caption, ready for the docs. The first column names the row; the others hold figures. */
public final class MarkdownTable {
    private final StringBuilder text = new StringBuilder();
    private final int columns;

    public MarkdownTable(String caption, String... headings) {
        columns = headings.length;
        text.append(caption).append("\n\n");
        row(headings);
        text.append("|---").append("|--:".repeat(columns - 1)).append("|\n");
    }

    public void row(String... cells) {
        if (cells.length != columns) {
            throw new IllegalArgumentException("The table has " + columns + " columns, unlike " + List.of(cells));
        }
        for (String cell : cells) {
            text.append("| ").append(cell.replace("|", "\\|")).append(' ');
        }
        text.append("|\n");
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
