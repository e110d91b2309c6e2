package dev.shardleaf.cli.input;

import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.Row;
import dev.shardleaf.core.internal.RowBuffer;
import java.util.stream.IntStream;

/** Checks that a record can be a row, and writes it as one straight from its block, as its {@link Layout} has it. */
final class RowShape {
    private final Layout layout;
    private final Dialect dialect;
    private final long firstLine;
    private final int keyField;
    private final int[] valueFields;

    /** Takes, for each of the layout's columns, the place of its field in a record. */
    RowShape(Layout layout, int[] places, Dialect dialect, long firstLine) {
        this.layout = layout;
        this.dialect = dialect;
        this.firstLine = firstLine;
        keyField = places[layout.keyIndex()];
        valueFields = IntStream.of(places).filter(place -> place != keyField).toArray();
    }

    Layout layout() {
        return layout;
    }

    /** Appends a record as a row. */
    void write(Fields fields, int maxKeyBytes, RowBuffer rows) {
        if (fields.count() != valueFields.length + 1) {
            throw ragged(fields);
        }
        int keyBytes = fields.length(keyField);
        if (keyBytes == 0 || keyBytes > maxKeyBytes) {
            throw badKey(fields.line(), keyBytes, maxKeyBytes);
        }
        int valueBytes = fields.totalLength() - keyBytes + Math.max(0, valueFields.length - 1);
        if (valueBytes > Row.MAX_VALUE_BYTES) {
            throw Fault.tooLarge(fields.line());
        }
        int start = rows.reserveContent(keyBytes + valueBytes);
        byte[] target = rows.array();
        int at = fields.copy(keyField, target, start);
        for (int i = 0; i < valueFields.length; i++) {
            if (i > 0) {
                target[at++] = Layout.SEPARATOR;
            }
            at = fields.copy(valueFields[i], target, at);
        }
        rows.commitContent(keyBytes, valueBytes, false);
    }

    private Fault ragged(Fields fields) {
        String delimiter = Dialect.nameOf(dialect.delimiter());
        return new Fault(
                fields.line(),
                ("the row has %s, but line %s has %s. Give every row the same number of fields, and put quotes round a"
                                + " field that holds %s or a line break. Give --delimiter if %4$s does not separate the"
                                + " fields, or --skip-lines if line %2$s is a title.")
                        .formatted(
                                fields.count() == 1 ? "1 field" : fields.count() + " fields",
                                firstLine,
                                valueFields.length + 1,
                                delimiter));
    }

    private Fault badKey(long line, int keyBytes, int maxKeyBytes) {
        return new Fault(
                line,
                keyBytes == 0
                        ? "the key, in column %s, is empty. Fill it in, or choose another --key."
                                .formatted(Text.quote(layout.keyName()))
                        : "the key has %s bytes, and the limit is %s. Shorten it, or choose another --key."
                                .formatted(Sizes.count(keyBytes), Sizes.count(maxKeyBytes)));
    }
}
