package dev.shardleaf;

import dev.shardleaf.internal.encoding.Bounds;
import dev.shardleaf.internal.encoding.RowEncoder;
import java.util.Objects;

/**
 * Which keys a scan or a removal covers, in the order of their encoded bytes. Immutable: each method returns a changed
 * copy, as in {@code Range.<Long>all().from(10L).through(20L).descending()}. Bounds that cross make it empty.
 *
 * @param <K> the type of the keys
 */
public sealed interface Range<K> permits Bounds {
    /** Returns the range of every key. */
    static <K> Range<K> all() {
        return Bounds.all();
    }

    /** Returns the keys from {@code from} up to but not including {@code to}. */
    static <K> Range<K> between(K from, K to) {
        return Range.<K>all().from(from).to(to);
    }

    /**
     * Returns the keys whose bytes start with those of {@code prefix}, which suits strings and byte arrays. For the
     * leading parts of a key, see {@link CompositeCodec#startingWith}.
     */
    static <K> Range<K> startingWith(K prefix) {
        Objects.requireNonNull(prefix, "prefix");
        return Bounds.withPrefix(codec -> RowEncoder.toBytes(codec, prefix));
    }

    /** Starts the range at this key. */
    Range<K> from(K key);

    /** Starts the range just after this key. */
    Range<K> after(K key);

    /** Ends the range just before this key. */
    Range<K> to(K key);

    /** Ends the range at this key. */
    Range<K> through(K key);

    /** Makes a scan go from the greatest key to the least. The bounds keep their meaning. */
    Range<K> descending();
}
