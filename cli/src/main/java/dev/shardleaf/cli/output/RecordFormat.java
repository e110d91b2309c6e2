package dev.shardleaf.cli.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.shardleaf.cli.console.Json;
import dev.shardleaf.cli.data.Layout;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Locale;

/** How rows are written as text. */
public enum RecordFormat {
    CSV,
    JSONL;

    /** Returns JSON Lines if the name ends in {@code .jsonl}, and otherwise CSV. */
    public static RecordFormat of(Path file) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(".jsonl") ? JSONL : CSV;
    }

    /** Writes the header, if there is to be one, and returns the writer of what follows. */
    public RecordWriter begin(Writer out, Layout layout, boolean raw) throws IOException {
        if (this == JSONL) {
            var rows = new JsonRows(layout.columns());
            JsonGenerator json = Json.generator(out);
            return fields -> {
                rows.write(fields, json);
                json.writeRaw('\n');
                json.flush();
            };
        }
        var csv = new CsvRecordWriter(out, raw);
        if (layout.hasHeader()) {
            csv.write(layout.columns());
        }
        return csv;
    }
}
