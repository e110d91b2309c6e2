package dev.shardleaf.internal;

import dev.shardleaf.ByteSink;
import dev.shardleaf.Codec;
import dev.shardleaf.Range;
import dev.shardleaf.RecordCodec;
import dev.shardleaf.internal.definition.Shapes;
import dev.shardleaf.internal.encoding.Bounds;
import dev.shardleaf.internal.encoding.RowEncoder;
import dev.shardleaf.internal.records.RecordForm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RecordCodec}, whose name is its record's shape.
 *
 * <p>A table's values need not sort, so for them it escapes no array, and leaves off the last components while they are null or zero.
 * A row from before the record grew then has the bytes that its value would get now, which a conditional write relies on. Either kind
 * of codec reads what the other wrote.
 */
public final class ShapedCodec<R extends Record> extends BuiltInCodec<R> implements RecordCodec<R> {
    private final RecordForm form;
    private final boolean isForValues;
    private final BooleanSupplier isOutgrown;

    public ShapedCodec(Class<R> type) {
        this(RecordForm.of(type), false, () -> false);
    }

    private ShapedCodec(RecordForm form, boolean isForValues, BooleanSupplier isOutgrown) {
        super(form.shape(), VARIABLE);
        this.form = form;
        this.isForValues = isForValues;
        this.isOutgrown = isOutgrown;
    }

    /** Returns what stands for a codec in the values of a table, given a way to ask for the table's current shape. */
    @SuppressWarnings("unchecked")
    public static <V> Codec<V> forValues(Codec<V> codec, Supplier<String> storedShape) {
        if (!(codec instanceof ShapedCodec<?> shaped)) {
            return codec;
        }
        return (Codec<V>)
                new ShapedCodec<>(shaped.form, true, () -> Shapes.grows(shaped.form.shape(), storedShape.get()));
    }

    @Override
    public void encode(R record, ByteSink sink) {
        RowEncoder out = (RowEncoder) sink;
        out.mustSort(!isForValues);
        out.mark();
        form.write(out, record);
        if (isForValues) {
            out.cutAtMark();
        }
    }

    @Override
    @SuppressWarnings("unchecked")
    R read(byte[] bytes, int offset, int length) {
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
