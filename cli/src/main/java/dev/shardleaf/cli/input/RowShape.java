package dev.shardleaf.cli.input;

import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.KeyValue;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.core.internal.row.RowBuffer;
import java.util.stream.IntStream;

/** Checks that a record can be a row, and writes it as one, as its {@link Layout} has it. */
final class RowShape {
    private final Layout layout;
    private final int keyField;
    private final int[] valueFields;

    /** Takes, for each of the layout's columns, the place of its field in a record. */
    RowShape(Layout layout, int[] places) {
        this.layout = layout;
        keyField = places[layout.keyIndex()];
        valueFields = IntStream.of(places).filter(place -> place != keyField).toArray();
    }

    Layout layout() {
        return layout;
    }

    /** Appends a record as a row. Fields that it leaves out are empty, and blank ones past the last column are dropped. */
    void write(Fields fields, int maxKeyBytes, RowBuffer rows) {
        int width = valueFields.length + 1;
        if (fields.count() != width && !fields.resize(width)) {
            throw new Fault(
                    fields.line(),
                    ("the row has %s fields, but the table has only %s. Put quotes round a field that holds the delimiter."
                                    + " Give --delimiter if the wrong one was used, or --skip-lines if the header is"
                                    + " further down.")
                            .formatted(fields.count(), width));
        }
        int keyBytes = fields.length(keyField);
        if (keyBytes == 0 || keyBytes > maxKeyBytes) {
            throw badKey(fields.line(), keyBytes, maxKeyBytes);
        }
        int valueBytes = fields.totalLength() - keyBytes + Math.max(0, valueFields.length - 1);
        if (valueBytes > KeyValue.MAX_VALUE_BYTES) {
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
