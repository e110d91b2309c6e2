package dev.shardleaf.internal;

import dev.shardleaf.ByteSink;
import dev.shardleaf.Codec;
import dev.shardleaf.Range;
import dev.shardleaf.RecordCodec;
import dev.shardleaf.internal.definition.Shapes;
import dev.shardleaf.internal.encoding.Bounds;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.partition.RawTable;
import dev.shardleaf.internal.records.RecordForm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RecordCodec}, whose name is its record's shape.
 *
 * <p>For a table's values it leaves off the last components while they are null or zero. A row from before the record grew then has the
 * bytes that its value would get now, which a conditional write relies on. Keys cannot do so: zero would sort before minus one.
 */
public final class ShapedCodec<R extends Record> extends BuiltInCodec<R> implements RecordCodec<R> {
    private final RecordForm form;
    private final boolean trims;
    private final BooleanSupplier isOutgrown;

    public ShapedCodec(Class<R> type) {
        this(RecordForm.of(type), false, () -> false);
    }

    private ShapedCodec(RecordForm form, boolean trims, BooleanSupplier isOutgrown) {
        super(form.shape(), VARIABLE);
        this.form = form;
        this.trims = trims;
        this.isOutgrown = isOutgrown;
    }

    /** Returns what stands for a codec in the values of a table. */
    @SuppressWarnings("unchecked")
    static <V> Codec<V> forValuesOf(RawTable table, Codec<V> codec) {
        if (!(codec instanceof ShapedCodec<?> shaped)) {
            return codec;
        }
        String shape = shaped.form.shape();
        return (Codec<V>) new ShapedCodec<>(
                shaped.form, true, () -> Shapes.grows(shape, table.definition().valueCodec()));
    }

    @Override
    public void encode(R record, ByteSink sink) {
        RowEncoder out = (RowEncoder) sink;
        out.mark();
        form.write(out, record);
        if (trims) {
            out.cutAtMark();
        }
    }

    @Override
    @SuppressWarnings("unchecked")
    R read(byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        return (R) form.read(bytes, offset, length, isOutgrown);
    }

    @Override
    public Range<R> startingWith(@Nullable Object first, @Nullable Object... next) {
        List<@Nullable Object> values = new ArrayList<>();
        values.add(first);
        values.addAll(Arrays.asList(Objects.requireNonNull(next, "For a last component of null, give (Object) null.")));
        byte[] prefix = RowEncoder.toBytes(out -> form.writePrefix(out, values));
        return Bounds.withPrefix(codec -> prefix.clone());
    }
}
