package dev.shardleaf;

import dev.shardleaf.internal.BuiltInCodec;
import dev.shardleaf.internal.Composite;
import dev.shardleaf.internal.Composite.Part;
import dev.shardleaf.internal.ShapedCodec;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The built-in codecs. They are thread-safe, and their encodings never change. One of fixed length refuses to decode
 * any other, with {@link IllegalArgumentException}.
 */
public final class Codecs {
    /** Eight bytes, in numeric order, negative numbers first. */
    public static final Codec<Long> LONG = BuiltInCodec.LONG;

    /** Four bytes, in numeric order, negative numbers first. */
    public static final Codec<Integer> INT = BuiltInCodec.INT;

    /** UTF-8, and so in the order of code points. A string with half a surrogate pair is refused. */
    public static final Codec<String> STRING = BuiltInCodec.STRING;

    /** The bytes themselves, copied both ways. */
    public static final Codec<byte[]> BYTES = BuiltInCodec.BYTES;

    /** Sixteen bytes, in the order of the text form, so that time-ordered ids stay in order. */
    public static final Codec<UUID> UUID = BuiltInCodec.UUID;

    private Codecs() {}

    /**
     * Returns a codec for a record, as a key or a value. A component may be a primitive or its box, a {@code String},
     * {@code byte[]}, {@code UUID}, {@code BigDecimal}, {@code BigInteger}, a value of {@code java.time}, an enum,
     * another record, or a {@code List} of these, and may be null. Decoded lists are unmodifiable. In a named module,
     * make the record public in an exported package, or open its package. The command line shows records in
     * hexadecimal.
     *
     * <p><b>Order.</b> Keys sort by their first component, then by the next, each in the order of its {@code compareTo}
     * and with null first. Strings, arrays and UUIDs sort as under their own codecs, lists element by element, a
     * {@code Period} by years, months and days, and a {@code ZoneId} by its id. The {@code BigDecimal}s 1.0 and 1.00
     * are unequal and so are two keys, with the smaller scale first.
     *
     * <p><b>Changing a record.</b> A table remembers the names and types of the components, and the constants of their
     * enums. You may rename or move a record or an enum. A value record may also gain components at its end. Older rows
     * read those as null or zero, which its constructor must accept. {@link Store#table} refuses any other change, with
     * an {@link IllegalArgumentException} that names the component:
     *
     * <ul>
     *   <li>adding a component to a key, a nested record or a part of a composite key;
     *   <li>renaming, moving or removing a component, or changing its type, even to its box;
     *   <li>adding, renaming, moving or removing an enum constant. Use a {@code String} for a set that will change.
     * </ul>
     *
     * <p>Once a table has been opened with a longer record, it refuses the shorter one. A {@link Table} that was opened
     * before keeps working: it reads the components that it knows, its writes reset the others, and its conditional
     * writes do not match a row in which the others are set. A copy on another node keeps whichever record is longer,
     * its own or its source's, so nodes can be upgraded in any order. A node whose copy has taken the longer record
     * must use that record when it restarts.
     *
     * <p>The codec's {@code toString()} gives all that a table remembers of the record.
     *
     * @throws IllegalArgumentException if a component has another type, the record contains itself, or its module keeps
     *     it closed
     */
    public static <R extends Record> RecordCodec<R> record(Class<R> type) {
        return new ShapedCodec<>(Objects.requireNonNull(type, "type"));
    }

    /**
     * Returns a codec for keys of two parts, which are never null.
     *
     * <pre>{@code
     * record Line(String order, int number) {}
     * var lines = Codecs.composite(Line::new, Line::order, Codecs.STRING, Line::number, Codecs.INT);
     * }</pre>
     */
    public static <K, A, B> CompositeCodec<K, A> composite(
            BiFunction<A, B, K> maker,
            Function<K, A> first,
            Codec<A> firstCodec,
            Function<K, B> second,
            Codec<B> secondCodec) {
        Objects.requireNonNull(maker, "maker");
        Part<K, A> a = new Part<>(first, firstCodec);
        Part<K, B> b = new Part<>(second, secondCodec);
        return new Composite<>(List.of(a, b), parts -> maker.apply(a.cast(parts[0]), b.cast(parts[1])));
    }

    /** Returns a codec for keys of three parts. For more, let a part be composite. */
    public static <K, A, B, C> CompositeCodec<K, A> composite(
            CompositeCodec.ThreeParts<A, B, C, K> maker,
            Function<K, A> first,
            Codec<A> firstCodec,
            Function<K, B> second,
            Codec<B> secondCodec,
            Function<K, C> third,
            Codec<C> thirdCodec) {
        Objects.requireNonNull(maker, "maker");
        Part<K, A> a = new Part<>(first, firstCodec);
        Part<K, B> b = new Part<>(second, secondCodec);
        Part<K, C> c = new Part<>(third, thirdCodec);
        return new Composite<>(
                List.of(a, b, c), parts -> maker.make(a.cast(parts[0]), b.cast(parts[1]), c.cast(parts[2])));
    }
}
