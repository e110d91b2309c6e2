package dev.shardleaf.cli.output;

import dev.shardleaf.cli.console.Text;
import java.io.IOException;
import java.io.Writer;
import java.util.List;

/** Writes each record as a JSON object on one line, with every field's exact text under its column's name. */
final class JsonLinesWriter implements RecordWriter {
    private final Writer out;
    private final List<String> quotedNames;

    JsonLinesWriter(Writer out, List<String> columns) {
        this.out = out;
        quotedNames = columns.stream().map(Text::json).toList();
    }

    @Override
    public void write(List<String> fields) throws IOException {
        for (int i = 0; i < fields.size(); i++) {
            out.append(i == 0 ? '{' : ',').append(quotedNames.get(i)).append(':');
            out.append(Text.json(fields.get(i)));
        }
        out.append("}\n");
    }
}
