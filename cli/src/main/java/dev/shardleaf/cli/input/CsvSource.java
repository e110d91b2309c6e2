package dev.shardleaf.cli.input;

import dev.shardleaf.cli.console.CommandException;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.Row;
import dev.shardleaf.cli.data.RowSource;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV file, read once from start to end. A record that cannot become a row ends the command. */
public final class CsvSource implements RowSource {
    private final Path file;
    private final CsvRecords records;
    private final Layout layout;
    private final long firstLine;
    private final SeenKeys seenKeys;
    /** The first record, while it is data that has not been handed out. */
    private @Nullable List<String> pending;

    /** Opens the file and checks its first record. Finding repeated keys takes up to {@code maxMemoryBytes}. */
    public CsvSource(Path file, CsvOptions options, long maxMemoryBytes) {
        this.file = file;
        records = new CsvRecords(file, Objects.requireNonNullElse(options.delimiter(), ','));
        try {
            List<String> first = records.next();
            if (first == null) {
                throw CommandException.badInput(file + " is empty: it has no line with the key column.");
            }
            layout = new FirstRecord(records, first, options).layout();
            firstLine = records.line();
            pending = options.hasHeader() ? null : first;
            seenKeys = new SeenKeys(maxMemoryBytes);
        } catch (RuntimeException e) {
            records.close();
            throw e;
        }
    }

    @Override
    public String description() {
        return file.toString();
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public long expectedRows() {
        return 0;
    }

    @Override
    public @Nullable Row next() {
        List<String> fields = pending == null ? records.next() : pending;
        pending = null;
        while (fields != null && isFiller(fields)) {
            fields = records.next();
        }
        if (fields == null) {
            return null;
        }
        checkFieldCount(fields.size());
        Row row = layout.encode(fields);
        if (row.value().length > Row.MAX_VALUE_BYTES) {
            throw records.fault(CsvRecords.TOO_LARGE);
        }
        checkKey(row.key(), fields.get(layout.keyIndex()));
        return row;
    }

    /** Spreadsheets save an empty row as delimiters alone, and editors leave lines of spaces. Neither holds data. */
    private boolean isFiller(List<String> fields) {
        if (fields.size() == 1) {
            return layout.columns().size() > 1 && fields.get(0).isBlank();
        }
        return Collections.frequency(fields, "") == fields.size();
    }

    private void checkFieldCount(int count) {
        if (count != layout.columns().size()) {
            throw records.fault(("the row has %s, but line %s has %s. Give every row the same number of fields,"
                            + " and put quotes round a field that holds a comma or a line break.")
                    .formatted(
                            count == 1 ? "1 field" : count + " fields",
                            firstLine,
                            layout.columns().size()));
        }
    }

    private void checkKey(byte[] key, String text) {
        if (key.length == 0) {
            throw records.fault("the key, in column %s, is empty. Fill it in, or choose another --key."
                    .formatted(Text.quote(layout.columns().get(layout.keyIndex()))));
        }
        if (key.length > seenKeys.maxKeyBytes()) {
            throw records.fault("the key has %s bytes, and the limit is %s. Shorten it, or choose another --key."
                    .formatted(Sizes.count(key.length), Sizes.count(seenKeys.maxKeyBytes())));
        }
        Long earlierLine = seenKeys.add(key, records.line());
        if (earlierLine != null) {
            throw records.fault(
                    "the key %s is also on line %s. Remove one of the rows, or choose a --key that is unique."
                            .formatted(Text.quote(text), earlierLine));
        }
    }

    @Override
    public void close() {
        seenKeys.close();
        records.close();
    }
}
