package dev.shardleaf;

import dev.shardleaf.internal.encoding.RowEncoder;

/**
 * Where a {@link Codec} writes. Numbers are big-endian. It is valid only during the call that got it. Past the limit
 * for a key or a value, the write that is being encoded gets {@link IllegalArgumentException}.
 */
public sealed interface ByteSink permits RowEncoder {
    /** Appends the low eight bits of {@code value}. */
    ByteSink putByte(int value);

    /** Appends four bytes. */
    ByteSink putInt(int value);

    /** Appends eight bytes. */
    ByteSink putLong(long value);

    /** Appends all of an array. */
    default ByteSink putBytes(byte[] bytes) {
        return putBytes(bytes, 0, bytes.length);
    }

    /** Appends part of an array. */
    ByteSink putBytes(byte[] bytes, int offset, int length);

    /**
     * Appends text as UTF-8, with no length or terminator.
     *
     * @throws IllegalArgumentException if it has half a surrogate pair, which UTF-8 cannot hold
     */
    ByteSink putUtf8(String text);
}
