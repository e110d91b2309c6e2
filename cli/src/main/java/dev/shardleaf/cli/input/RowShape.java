package dev.shardleaf.cli.input;

import dev.shardleaf.ByteSink;
import dev.shardleaf.Codec;
import dev.shardleaf.cli.console.Sizes;
import dev.shardleaf.cli.console.Text;
import dev.shardleaf.cli.data.Layout;
import dev.shardleaf.cli.data.Row;
import java.util.stream.IntStream;

/** Checks that a record can be a row, and writes it as one straight from its block, as its {@link Layout} has it. */
public final class RowShape {
    /** What a table with pages of the default size takes. */
    static final int MAX_KEY_BYTES = 1024;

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

    public Layout layout() {
        return layout;
    }

    public Codec<Fields> keyCodec() {
        return new FieldCodec(new int[] {keyField});
    }

    public Codec<Fields> valueCodec() {
        return new FieldCodec(valueFields);
    }

    void check(Fields fields) {
        if (fields.count() != valueFields.length + 1) {
            throw ragged(fields);
        }
        int keyBytes = fields.length(keyField);
        if (keyBytes == 0 || keyBytes > MAX_KEY_BYTES) {
            throw badKey(fields.line(), keyBytes);
        }
        if (fields.totalLength() - keyBytes + valueFields.length - 1 > Row.MAX_VALUE_BYTES) {
            throw Fault.tooLarge(fields.line());
        }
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

    private Fault badKey(long line, int keyBytes) {
        return new Fault(
                line,
                keyBytes == 0
                        ? "the key, in column %s, is empty. Fill it in, or choose another --key."
                                .formatted(Text.quote(layout.keyName()))
                        : "the key has %s bytes, and the limit is %s. Shorten it, or choose another --key."
                                .formatted(Sizes.count(keyBytes), Sizes.count(MAX_KEY_BYTES)));
    }

    private static final class FieldCodec implements Codec<Fields> {
        private final int[] chosen;

        FieldCodec(int[] chosen) {
            this.chosen = chosen;
        }

        @Override
        public void encode(Fields fields, ByteSink sink) {
            for (int i = 0; i < chosen.length; i++) {
                fields.write(chosen[i], i == 0 ? sink : sink.putByte(Layout.SEPARATOR));
            }
        }

        @Override
        public Fields decode(byte[] bytes, int offset, int length) {
            throw new UnsupportedOperationException("Rows are read back by their layout.");
        }
    }
}
