package dev.shardleaf.kafka;

import java.util.Arrays;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** The keys that a scan covers, and its direction. Both bounds are inclusive, and null leaves that end open. */
@SuppressWarnings("ArrayRecordComponent") // Spans are never compared, and the factories copy their arrays.
record Span(byte @Nullable [] from, byte @Nullable [] through, byte[] prefix, boolean descending) {
    private static final byte[] EMPTY = {};

    static Span between(@Nullable Bytes from, @Nullable Bytes through, boolean descending) {
        return new Span(
                from == null ? null : from.get().clone(),
                through == null ? null : through.get().clone(),
                EMPTY,
                descending);
    }

    static Span startingWith(byte[] prefix) {
        return new Span(null, null, prefix.clone(), false);
    }

    /** Returns the keys that are greater than this one, or all keys for null. */
    static Span after(byte @Nullable [] key) {
        return new Span(key == null ? null : Arrays.copyOf(key, key.length + 1), null, EMPTY, false);
    }

    boolean contains(byte[] key) {
        return (from == null || Arrays.compareUnsigned(from, key) <= 0)
                && (through == null || Arrays.compareUnsigned(key, through) <= 0)
                && key.length >= prefix.length
                && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
    }

    /** Is negative if the scan meets {@code a} before {@code b}. */
    int compare(byte[] a, byte[] b) {
        return descending ? Arrays.compareUnsigned(b, a) : Arrays.compareUnsigned(a, b);
    }
}
