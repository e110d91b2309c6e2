package dev.shardleaf.internal;

import dev.shardleaf.ByteSink;
import dev.shardleaf.Codec;
import dev.shardleaf.CompositeCodec;
import dev.shardleaf.Partitioner;
import dev.shardleaf.Range;
import dev.shardleaf.internal.definition.BuiltInPartitioner;
import dev.shardleaf.internal.definition.Shapes;
import dev.shardleaf.internal.encoding.Bounds;
import dev.shardleaf.internal.encoding.RowEncoder;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/**
 * A {@link CompositeCodec}: the parts end to end. Each of variable length is {@link Delimited}, except the last, which
 * ends with the key. A user's codec counts as variable.
 */
public final class Composite<K, A> extends BuiltInCodec<K> implements CompositeCodec<K, A> {
    private final List<Part<K, ?>> parts = new ArrayList<>();
    private final Function<Object[], K> maker;

    /** How to get one part from a key, and its codec. */
    public record Part<K, T>(Function<K, T> accessor, Codec<T> codec) {
        public Part {
            Objects.requireNonNull(accessor, "accessor");
            Objects.requireNonNull(codec, "codec");
        }

        /** Gives a part its type back. */
        @SuppressWarnings("unchecked")
        public T cast(Object part) {
            return (T) Objects.requireNonNull(part, "part of a key");
        }

        private int length() {
            return codec instanceof BuiltInCodec<?> builtIn ? builtIn.fixedLength : VARIABLE;
        }

        private String name() {
            return codec instanceof BuiltInCodec ? nameOf(codec) : "user codec";
        }

        private Part<K, T> asLeading() {
            return length() == VARIABLE ? new Part<>(accessor, new Delimited<>(codec)) : this;
        }

        private void encodeFrom(K key, ByteSink sink) {
            codec.encode(cast(accessor.apply(key)), sink);
        }

        private byte[] toBytes(Object part) {
            return RowEncoder.toBytes(codec, cast(part));
        }
    }

    public Composite(List<Part<K, ?>> given, Function<Object[], K> maker) {
        super(
                Shapes.ofComposite(given.stream().map(Part::name).toList()),
                given.stream().anyMatch(part -> part.length() == VARIABLE)
                        ? VARIABLE
                        : given.stream().mapToInt(Part::length).sum());
        given.subList(0, given.size() - 1).forEach(part -> parts.add(part.asLeading()));
        parts.add(given.get(given.size() - 1));
        this.maker = maker;
    }

    @Override
    public void encode(K key, ByteSink sink) {
        for (int i = 0; i < parts.size(); i++) {
            parts.get(i).encodeFrom(key, sink);
        }
    }

    @Override
    K read(byte[] bytes, int offset, int length) {
        Object[] decoded = new Object[parts.size()];
        for (int i = 0, at = offset; i < parts.size(); i++) {
            int left = offset + length - at;
            int span = i == parts.size() - 1 ? left : parts.get(i).length();
            if (span == VARIABLE) {
                span = Delimited.span(bytes, at, left);
            }
            if (span > left) {
                throw new IllegalArgumentException(
                        "%s found no end to part %d. Use the codec that wrote the bytes.".formatted(this, i + 1));
            }
            decoded[i] = parts.get(i).codec.decode(bytes, at, span);
            at += span;
        }
        return maker.apply(decoded);
    }

    @Override
    public Range<K> startingWith(A first, Object... next) {
        if (1 + next.length >= parts.size()) {
            throw new IllegalArgumentException(
                    "A prefix of %d parts is too long for a key of %d. Give fewer, or get the key."
                            .formatted(1 + next.length, parts.size()));
        }
        ByteArrayOutputStream prefix = new ByteArrayOutputStream();
        for (int i = 0; i <= next.length; i++) {
            prefix.writeBytes(parts.get(i).toBytes(i == 0 ? first : next[i - 1]));
        }
        return Bounds.withPrefix(codec -> prefix.toByteArray());
    }

    @Override
    public Partitioner byFirstPart() {
        int length = parts.get(0).length();
        return length == VARIABLE ? BuiltInPartitioner.DELIMITED_PART : Partitioner.byPrefix(length);
    }
}
