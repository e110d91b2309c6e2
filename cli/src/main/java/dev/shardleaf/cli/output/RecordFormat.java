package dev.shardleaf.cli.output;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.Layout;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Locale;

/** How rows are written as text. */
public enum RecordFormat {
    CSV,
    JSONL;

    /** Returns JSON Lines if the name ends in {@code .jsonl}, and otherwise CSV. */
    public static RecordFormat of(Path file) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(".jsonl") ? JSONL : CSV;
    }

    /** Refuses columns that this format cannot hold: JSON readers keep only one of two fields with the same name. */
    public void check(Layout layout, Object target) {
        var names = new HashSet<String>();
        for (String name : layout.columns()) {
            if (this == JSONL && !names.add(name)) {
                throw CommandException.badInput(
                        "Cannot write %s: the header line names two columns %s. Rename one, or write CSV."
                                .formatted(target, Text.quote(name)));
            }
        }
    }

    /** Writes the header, if there is to be one, and returns the writer of what follows. */
    public RecordWriter begin(Writer out, Layout layout, boolean raw) throws IOException {
        if (this == JSONL) {
            return new JsonLinesWriter(out, layout.columns());
        }
        var csv = new CsvRecordWriter(out, raw);
        if (layout.hasHeader()) {
            csv.write(layout.columns());
        }
        return csv;
    }
}
