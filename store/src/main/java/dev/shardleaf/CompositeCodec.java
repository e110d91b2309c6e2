package dev.shardleaf;

import dev.shardleaf.internal.Composite;

/**
 * A codec for keys of several parts, from {@link Codecs#composite}. Keys are in the order of their first parts, then of
 * their second, and so on. Any part may be of variable length, or itself composite.
 *
 * <p>The encoding never changes. Every part but the last takes two extra bytes, and one more for each zero byte in it,
 * unless its codec is built in and of fixed length.
 *
 * @param <K> the type of the keys
 * @param <A> the type of their first part
 */
public sealed interface CompositeCodec<K, A> extends Codec<K> permits Composite {
    /**
     * Returns the keys whose leading parts equal these.
     *
     * @throws IllegalArgumentException unless at least the last part is left out
     */
    Range<K> startingWith(A first, Object... next);

    /**
     * Returns a partitioner that keeps keys with the same first part together. Their partition is the one that the
     * part alone has as a key, under {@link Partitioner#hash()} and the same partition count.
     */
    Partitioner byFirstPart();

    /**
     * Makes a key from three parts, as a record's constructor does.
     *
     * @param <A> the type of the first part
     * @param <B> the type of the second
     * @param <C> the type of the third
     * @param <K> the type of the key
     */
    @FunctionalInterface
    interface ThreeParts<A, B, C, K> {
        /** Returns the key of these parts. */
        K make(A first, B second, C third);
    }
}
