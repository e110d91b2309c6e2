package dev.shardleaf.internal.encoding;

import dev.shardleaf.Codec;
import dev.shardleaf.Range;
import dev.shardleaf.btree.internal.KeyRange;
import dev.shardleaf.core.internal.row.Bytes;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link Range}, whose keys are encoded only when it meets a table. */
public record Bounds<K>(
        @Nullable Function<Codec<K>, byte[]> prefix,
        @Nullable Function<Codec<K>, byte[]> lower,
        @Nullable Function<Codec<K>, byte[]> upper,
        boolean reversed)
        implements Range<K> {

    public static <K> Bounds<K> all() {
        return new Bounds<>(null, null, null, false);
    }

    public static <K> Bounds<K> withPrefix(Function<Codec<K>, byte[]> prefix) {
        return new Bounds<>(prefix, null, null, false);
    }

    @Override
    public Range<K> from(K key) {
        return new Bounds<>(prefix, at(key), upper, reversed);
    }

    @Override
    public Range<K> after(K key) {
        return new Bounds<>(prefix, at(key).andThen(Bytes::successor), upper, reversed);
    }

    @Override
    public Range<K> to(K key) {
        return new Bounds<>(prefix, lower, at(key), reversed);
    }

    @Override
    public Range<K> through(K key) {
        return new Bounds<>(prefix, lower, at(key).andThen(Bytes::successor), reversed);
    }

    @Override
    public Range<K> descending() {
        return new Bounds<>(prefix, lower, upper, true);
    }

    public boolean isAll() {
        return prefix == null && lower == null && upper == null && !reversed;
    }

    public KeyRange encode(Codec<K> codec) {
        byte[] from = lower == null ? new byte[0] : lower.apply(codec);
        byte[] to = upper == null ? null : upper.apply(codec);
        if (prefix != null) {
            byte[] first = prefix.apply(codec);
            byte[] end = Bytes.endOfPrefix(first, first.length);
            from = Arrays.compareUnsigned(from, first) > 0 ? from : first;
            to = to != null && (end == null || Arrays.compareUnsigned(to, end) < 0) ? to : end;
        }
        return new KeyRange(from, to, reversed);
    }

    private Function<Codec<K>, byte[]> at(K key) {
        Objects.requireNonNull(key, "key");
        return codec -> RowEncoder.toBytes(codec, key);
    }
}
